"""The texts that a check is given: from a file, from Python or from a generator."""
