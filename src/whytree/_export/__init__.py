"""The tree in other forms: text, a dict, SQL and Python."""
