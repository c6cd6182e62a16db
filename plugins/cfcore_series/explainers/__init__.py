"""The built-in explainers, which make counterfactuals.

A donor is a training series that the model puts in another class than the query's, or in the target class. A model row
is one series that is sent to the model, and budgets count those.
"""
