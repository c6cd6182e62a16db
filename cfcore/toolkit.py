"""Helpers for writing plugins. ``toolkit.pyi`` lists them."""

from cfcore.facade import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
