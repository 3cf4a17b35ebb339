"""CART on every cut, from cells that are sorted once."""
