"""A data folder, a backup and an export that version 0.1.0 wrote, from simulated data."""
