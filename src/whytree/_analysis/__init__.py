"""Checking a model against rows. The results are numbers and codes, which `_text` words."""
