"""Drawings of trees, and charts."""
