"""Read series from files."""
