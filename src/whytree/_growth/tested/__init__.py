"""Trees that choose their splits by a test, and stop where none is significant."""
