"""The built-in metrics. Each computes its scores from the `Pairs` that all metrics of a run share."""
