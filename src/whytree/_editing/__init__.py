"""Changing a fitted tree by hand, or by pruning it."""
