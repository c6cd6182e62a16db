"""The commands that print results or write reports."""
