"""Cutting a grown tree back. Each method returns a new tree."""
