"""The built-in scorers, which turn a generative model's answers into numbers."""
