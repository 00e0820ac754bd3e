"""Training labels without annotation."""
