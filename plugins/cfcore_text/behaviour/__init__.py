"""Checks of how a model behaves on generated and perturbed texts."""
