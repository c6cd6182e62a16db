"""The conformance kit: the rules that every plugin keeps, built in or not."""

from cfcore.facade import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
