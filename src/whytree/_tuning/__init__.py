"""Choosing the size of a tree by scoring every cut of it on each fold; and choosing a cut-off."""
