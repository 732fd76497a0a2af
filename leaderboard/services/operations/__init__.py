"""Keeping a site running: the sweep, health checks and backups."""
