"""A small tree that learns from an ensemble, or from any other model, and not from noisy rows."""
