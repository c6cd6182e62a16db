"""Concepts: tables of terms, the files that hold them, and finding those by name."""
