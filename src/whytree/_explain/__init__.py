"""Why the tree is as it is, and how far to trust it: split scores, rules, reasons, comparison."""
