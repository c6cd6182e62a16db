"""Find bias in a text classifier by swapping protected terms."""
