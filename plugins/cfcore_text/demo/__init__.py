"""The texts, model and config of the bias demo."""
