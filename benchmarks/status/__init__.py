"""Scoring `relation_status` on model-labelled sentences."""
