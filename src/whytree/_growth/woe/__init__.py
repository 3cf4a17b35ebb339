"""Finding the bins of one column that have the greatest information value."""
