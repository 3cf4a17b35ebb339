"""Mining rules from shallow trees, and choosing a short list of them."""
