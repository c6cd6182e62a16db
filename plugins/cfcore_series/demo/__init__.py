"""The data, model and config of the time-series demo."""
