"""From a table to a checked model: the choices that the command line makes for its user."""
