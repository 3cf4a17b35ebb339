"""Changing a fitted tree by hand."""
