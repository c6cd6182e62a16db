"""Perturbations that follow the rules of English grammar."""
