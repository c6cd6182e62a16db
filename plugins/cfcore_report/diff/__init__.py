"""The changes between two results, with paired intervals where their cases match."""
