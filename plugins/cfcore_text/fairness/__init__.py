"""Rates per group, and the gaps between them."""
