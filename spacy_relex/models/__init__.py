"""The registered model builders, the token encoders, and the thinc wrapper around torch."""
