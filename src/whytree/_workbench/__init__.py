"""The page on which a tree is edited."""
