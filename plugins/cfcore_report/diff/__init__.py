"""Intervals for scores of the same cases: between two results, or the two sides of one."""
