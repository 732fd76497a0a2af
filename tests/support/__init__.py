"""Factories and harnesses that the tests share."""
