"""Array routines that several components share."""
