"""Submitting, checking, showing and moderating entries."""
