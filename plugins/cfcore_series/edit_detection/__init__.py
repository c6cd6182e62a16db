"""Tell the edits in a counterfactual from the rounding of its stored values."""
