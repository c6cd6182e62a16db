"""Keep stumpy's machine code on disk, as it would take a minute to compile in each process.

conftest.py imports this file, and so does any Python that starts with this folder on its ``PYTHONPATH``.
"""

import sys


class StumpyCache:
    """An import hook that finds nothing, but turns on numba's cache for stumpy's functions as they are defined."""

    def find_spec(self, name, path=None, target=None):
        if name != "stumpy":
            return
        from numba.core.registry import CPUDispatcher

        initialise = CPUDispatcher.__init__

        def initialise_with_cache(dispatcher, *arguments, **options):
            initialise(dispatcher, *arguments, **options)
            if str(dispatcher.py_func.__module__).startswith("stumpy."):
                dispatcher.enable_caching()

        CPUDispatcher.__init__ = initialise_with_cache


sys.meta_path.insert(0, StumpyCache())
