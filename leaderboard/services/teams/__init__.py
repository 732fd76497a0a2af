"""Accounts, teams and their members."""
