"""Many trees from one table: forests and boosting."""
