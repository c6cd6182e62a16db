"""Compiled loops. Importing one imports numba, so do it where it is used."""
