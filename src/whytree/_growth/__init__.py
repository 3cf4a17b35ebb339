"""The two growers. They drive the engine's kernels over encoded columns and return a `Tree`."""
