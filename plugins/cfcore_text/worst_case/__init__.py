"""The ``worst_case`` check, which searches for the fewest edits that change a label."""
