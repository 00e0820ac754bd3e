"""Corpora: the record type, its files, and the way between records and Docs."""
