"""Counterfactual testing of classifiers. ``__init__.pyi`` lists the public names."""

from cfcore.facade import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
