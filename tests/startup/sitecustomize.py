"""Cut the time that the tests' processes spend on importing libraries, and on compiling stumpy and tslearn.

conftest.py imports this file, and puts its folder on the ``PYTHONPATH`` of the processes that the tests start.
"""

import gc
import os
import sys

LIBRARIES = ("stumpy", "tslearn")


class CompileOnce:
    """An import hook that finds nothing, but turns on numba's disk cache for the libraries' functions.

    With one thread, it also leaves out their parallel loops, which double the time to compile and can't be cached.
    """

    done = False

    def find_spec(self, name, path=None, target=None):
        if name not in LIBRARIES or self.done:
            return
        from numba.core.registry import CPUDispatcher

        self.done, initialise = True, CPUDispatcher.__init__

        def initialise_with_cache(dispatcher, *arguments, **options):
            initialise(dispatcher, *arguments, **options)
            if str(dispatcher.py_func.__module__).startswith(LIBRARIES):
                dispatcher.enable_caching()
                if os.environ.get("NUMBA_NUM_THREADS") == "1":
                    dispatcher.targetoptions.pop("parallel", None)

        CPUDispatcher.__init__ = initialise_with_cache


sys.meta_path.insert(0, CompileOnce())
gc.set_threshold(50_000)  # At the default of 700, collecting takes a tenth of the time.
