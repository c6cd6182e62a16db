"""Templates whose slots are filled from lists and generators."""
