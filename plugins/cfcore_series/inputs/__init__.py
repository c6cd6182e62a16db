"""Validate what users pass, once, at the boundary."""
