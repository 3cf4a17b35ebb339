"""Several targets that share the splits of one model."""
