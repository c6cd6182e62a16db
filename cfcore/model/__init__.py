"""One adapter over users' models."""
