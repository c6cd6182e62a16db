"""Score counterfactuals with metrics: `Evaluator` and the ``evaluate`` check."""
