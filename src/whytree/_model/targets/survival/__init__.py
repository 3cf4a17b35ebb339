"""A time to an event, which for some rows is censored."""
