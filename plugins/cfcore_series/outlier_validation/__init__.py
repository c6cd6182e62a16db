"""Test a fitted outlier detector on held-out and corrupted series before trusting it."""
