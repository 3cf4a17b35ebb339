"""ID3 and C4.5: a branch for each category, and blanks that enter every branch."""
