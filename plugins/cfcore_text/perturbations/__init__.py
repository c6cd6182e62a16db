"""Ways to vary a text that record their edits."""
