"""Generators of random strings and of entities."""
