"""CART on every cut, grown node by node from the ranks of each column's values."""
