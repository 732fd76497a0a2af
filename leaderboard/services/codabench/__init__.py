"""Codabench and CodaLab bundles, translated into our own."""
