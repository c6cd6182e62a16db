"""The texts, model and configs of the text demos."""
