"""The fitted tree: its arrays, the conditions that people read, and pruning."""
