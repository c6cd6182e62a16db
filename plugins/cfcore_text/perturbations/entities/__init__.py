"""Perturbations that change the names, places and numbers in a text."""
