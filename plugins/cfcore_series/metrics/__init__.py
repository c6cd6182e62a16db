"""The metrics. Each is its parameters, and arithmetic on a shared `Pairs`."""
