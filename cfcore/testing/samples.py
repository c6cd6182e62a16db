"""Small synthetic data and models, for example configs and tests of plugins."""

from cfcore.facade import lazy_names

__getattr__, __dir__ = lazy_names(__name__)
