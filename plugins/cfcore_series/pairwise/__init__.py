"""Distance matrices and nearest neighbours, computed tile by tile and cached within a run."""
