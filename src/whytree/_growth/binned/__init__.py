"""CART on histograms: the rows are added up into bins, and splits are chosen from the sums."""
