"""A local page on which to try the learners: its data sets, its answers and its server."""
