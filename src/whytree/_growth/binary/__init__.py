"""What the growers of binary trees share: records, sums, the search for subsets, and assembly."""
