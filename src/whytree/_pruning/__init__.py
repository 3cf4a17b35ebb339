"""Cutting a grown tree back. No method changes the tree that it is given."""
