"""Looking over a table for identifiers, people, leaks, repeated rows and proxies."""
