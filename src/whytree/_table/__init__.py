"""Tables in memory: their column types, and their encoding as one matrix of numbers."""
