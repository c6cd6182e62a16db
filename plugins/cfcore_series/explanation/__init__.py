"""Run an explainer with `explain`, and hold what it returns. The methods themselves are in ``explainers``."""
