"""The growers. They drive the engine's kernels over encoded columns, and return trees."""
