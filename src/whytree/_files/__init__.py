"""Reading the files that people really have, and writing files safely."""
