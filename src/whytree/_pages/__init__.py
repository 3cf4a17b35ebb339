"""The templates, scripts and styles that the report and the playground share."""
