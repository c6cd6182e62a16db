"""Methods that make counterfactuals."""
