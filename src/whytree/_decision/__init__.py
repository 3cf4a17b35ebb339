"""`decide` and `with_intervals`: a cut-off, what it does in words, and prediction intervals."""
