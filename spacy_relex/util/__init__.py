"""Errors, files and streams. Nothing here knows of relations."""
