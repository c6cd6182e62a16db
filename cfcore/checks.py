"""What a check must provide, and the one way in which it is prepared and run, from Python or from a config."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Executor

from cfcore.base import Component
from cfcore.components import Spec, attributed_to, recording_providers, resolve
from cfcore.context import Context
from cfcore.errors import PluginError
from cfcore.execution import using_executor
from cfcore.model.probe import probing
from cfcore.parameters import Seed, validated
from cfcore.result.result import Result


@dataclasses.dataclass(frozen=True)
class Plan:
    """A check whose inputs have been loaded and validated."""

    #: Does the remaining work.
    run: Callable[[], Result]
    #: The names of the scores that it may give, if they are known. A misspelt expectation is then refused at once.
    scores: Collection[str] | None = None


class Check(Component):
    """A test of a model. Its parameters are the keys of its entry in a config. Write either `run` or `prepare`."""

    def run(self, context: Context) -> Result:
        """Do the work. `context` gives the seed, and finds the files and models that parameters name."""
        if type(self).prepare is Check.prepare:
            raise PluginError(f"{type(self).__name__} must have a method run or prepare.")
        return plan_check(self, context).run()

    def prepare(self, context: Context) -> Plan:
        """Load and validate the inputs, and return the remaining work. All checks of a config do so before any runs."""
        return Plan(functools.partial(self.run, context))


def plan_check(check: Check, context: Context) -> Plan:
    """Prepare a check. Its models are probed once, whether it calls them now or when the plan is run."""
    versions: dict[str, str] = {}
    with probing() as probes, recording_providers(versions):
        plan = check.prepare(context)

    def run() -> Result:
        with probing(probes), recording_providers(versions), attributed_to(check):
            result = plan.run()
        if not isinstance(result, Result):
            raise PluginError(f"the check returned {type(result).__name__}, not a cfcore.Result.")
        if versions.items() <= (own := result.provenance).versions.items():
            return result
        return dataclasses.replace(result, provenance=dataclasses.replace(own, versions=own.versions | versions))

    return Plan(run, plan.scores)


def run_check(check: Spec[Check], *, seed: int = 0, executor: Executor | None = None) -> Result:
    """Run one check, built in or not, as a config would, with paths relative to the working directory.

    check: an instance, a name, or ``{"use": name, **parameters}``.
    executor: runs the heavy tasks.
    """
    instance = check if isinstance(check, Check) else resolve(Check, check)
    with check_scope(executor):
        return plan_check(instance, Context(seed=validated(Seed, seed, "seed"))).run()


@contextlib.contextmanager
def check_scope(executor: Executor | None = None) -> Iterator[None]:
    """Give code that is no `Check` what a check has: each `Model` made inside is probed, and tasks go to `executor`."""
    with using_executor(executor), probing():
        yield
