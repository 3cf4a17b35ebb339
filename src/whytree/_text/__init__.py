"""A model and its analyses in words and tables, for people."""
