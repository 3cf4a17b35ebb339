"""A model as code that gives the same answers as `predict`."""
