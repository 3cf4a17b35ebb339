"""One offline page that a reviewer can read or print unaided."""
