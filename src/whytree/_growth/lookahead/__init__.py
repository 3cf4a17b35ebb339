"""Trees that are searched for as a whole, and not grown split by split."""
