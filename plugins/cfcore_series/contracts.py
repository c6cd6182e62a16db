"""What a component of each kind must provide.

A subclass may declare its parameters with `component`, or have an ordinary ``__init__``.
"""

from __future__ import annotations

import dataclasses
import functools
import reprlib
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfcore.errors import InputError, PluginError

if TYPE_CHECKING:
    from cfcore.context import Context
    from cfcore.model import Model
    from cfcore.result import Better, Result

#: An array of float64.
Floats: TypeAlias = NDArray[np.float64]

#: An ``(n, C, T)`` array or, when lengths differ, a list of ``(C, T)`` arrays. Never padded.
SeriesBatch: TypeAlias = Floats | Sequence[Floats]

#: Texts, and their attributes as columns with a value for each text.
Drawn: TypeAlias = tuple[Sequence[str], Mapping[str, Sequence[Any]]]

#: The least and the greatest value, both allowed.
Bounds: TypeAlias = tuple[float, float]


class Component(ABC):  # noqa: B024 (each contract brings the abstract methods)
    """Validated parameters with behaviour."""

    #: Sets of parameters, as a config gives them. The conformance kit tries each, and ``cfcore describe`` shows the
    #: first. A class needs them only if it cannot be built from its defaults.
    example_parameters: ClassVar[Sequence[Mapping[str, Any]]] = ({},)

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        if cls.__init__ is object.__init__ and (args or kwargs):
            raise InputError(f"{cls.__name__} takes no parameters.")
        self = super().__new__(cls)
        if "__dataclass_fields__" not in vars(cls):
            # An ordinary __init__ may rename or transform what it is given; a result must record the call.
            object.__setattr__(self, "_constructor_call", (args, kwargs))
        return self


class Metric(Component):
    """Scores counterfactuals against their originals."""

    #: Keywords without which `compute` cannot run. Missing ones are reported before any work.
    needs: Collection[str] = ()
    #: Keywords of the metric's own that hold an entry per query, and must follow the rows of ``X``.
    per_query: Collection[str] = ()
    #: Whether `compute` wants ``X_cf`` with its axis of K counterfactuals a query, and not a row for each.
    takes_sets: ClassVar[bool] = False
    #: "higher", "lower" or None; or a mapping of those by score name.
    better: Better | Mapping[str, Better] = None
    #: Replaces the score's name, or goes before each of several. Any metric in a config may be given one.
    key: str | None = None
    if TYPE_CHECKING:  # It has no default, which a subclass's parameter of that name would inherit.
        #: Optionally the score's range, or a mapping of those by score name. The conformance kit holds it to that.
        bounds: Bounds | Mapping[str, Bounds]

    @abstractmethod
    def name(self) -> str:
        """Return the name of the score."""

    @abstractmethod
    def compute(self, X: Any, X_cf: Any, *args: Any, **kwargs: Any) -> Any:
        """Return a number, a number per row, or a mapping of those by score name."""

    def per_instance(self, X: Any, X_cf: Any, *args: Any, **kwargs: Any) -> Any:
        """Optionally return a value per row. A score that is their mean gets an interval."""
        return None

    def example_inputs(self, X: Floats) -> Mapping[str, Any]:
        """Return a value for each keyword of the metric's own, to suit the queries `X` of the conformance kit."""
        return {}


class Distance(Component):
    """A finite, non-negative dissimilarity between two series."""

    #: Declares that d(a, b) = d(b, a) and d(a, a) = 0, which halves the work of comparing a set with itself.
    symmetric: ClassVar[bool] = False
    if TYPE_CHECKING:  # It has no default, which a subclass's parameter of that name would inherit.
        #: Optionally a narrower range than 0 to infinity. The conformance kit holds it to that.
        bounds: Bounds

    @abstractmethod
    def between(self, a: Floats, b: Floats) -> float:
        """Return the distance between two ``(C, T)`` arrays."""

    def paired(self, A: SeriesBatch, B: SeriesBatch) -> Floats:
        """Return the distance from each series of `A` to the one in the same row of `B`."""
        return np.array([self.between(a, b) for a, b in zip(A, B, strict=True)], dtype=np.float64)

    def pairwise(self, A: SeriesBatch, B: SeriesBatch | None = None) -> Floats:
        """Return the matrix of distances from each series of `A` to each of `B`, or of `A`."""
        mirror = B is None and self.symmetric
        others = A if B is None else B
        matrix = np.zeros((len(A), len(others)))
        for i, a in enumerate(A):
            for j in range(i + 1 if mirror else 0, len(others)):
                matrix[i, j] = self.between(a, others[j])
        return matrix + matrix.T if mirror else matrix

    def pairwise_within(self, A: SeriesBatch, B: SeriesBatch, limits: Floats) -> Floats:
        """Like `pairwise`, but a distance past its cell of `limits` may be given as infinity.

        Override it if that saves work: large searches for nearest neighbours use it.
        """
        return self.pairwise(A, B)


class FittedDetector(Protocol):
    """What `OutlierDetector.fit` returns. Sentences in an optional ``notes`` attribute reach the result.

    An optional ``is_inlier_without(X, rows)`` judges each series as if that training row had been left out, which
    spares the detector a refit for its controls.
    """

    def is_inlier(self, X: SeriesBatch) -> ArrayLike:
        """Return a boolean for each series."""


class OutlierDetector(Component):
    """Tells series that resemble the training data from those that don't."""

    @abstractmethod
    def fit(self, X: SeriesBatch) -> FittedDetector:
        """Learn what is normal from the series of `X`."""


@dataclasses.dataclass(frozen=True)
class Task:
    """What an explainer has for all its queries. Series are ``(n, C, T)``, padded with trailing NaN."""

    #: It takes series so too, and counts their rows. Its answers for the whole of `X_train` are free.
    model: Model
    X_train: Floats
    #: The model's label for each training series.
    labels: NDArray[Any]
    seed: int
    #: How the user holds one series: ``(T,)``, ``(C, T)`` or ``(T, C)``.
    layout: Literal["flat", "channels_first", "time_first"]


@dataclasses.dataclass(frozen=True)
class Query:
    """One series to explain."""

    #: ``(C, T)``, padded with trailing NaN.
    x: Floats
    #: Its row in ``X``.
    index: int
    #: The model's label for it.
    label: Any
    #: The class to reach. With None, any but `label` will do.
    target: Any
    #: ``(C, T)``: the cells that may change.
    mutable: NDArray[np.bool_]
    seed: int
    #: How many distinct counterfactuals are wanted.
    k: int = 1
    #: The most model rows that it may take. Beyond them, the model raises.
    budget: int | None = None

    def rng(self) -> np.random.Generator:
        """Return a new generator that depends on the seed and the series, and on no other query."""
        return np.random.default_rng([self.seed, zlib.crc32(self.x[~np.isnan(self.x)].tobytes())])


class Explainer(Component):
    """Makes counterfactuals."""

    @property
    def metered(self) -> bool:
        """Override it with False if it asks a model of its own, so that its model rows are unknown and not zero."""
        return True

    @abstractmethod
    def explain(
        self, X: Floats, model: Model, X_train: Floats, *, target: Sequence[Any] | None = None, seed: int = 0
    ) -> Floats:
        """Return a counterfactual for each query: all NaN where none was found.

        Arrays are ``(n, C, T)``, padded with trailing NaN, and `model` takes them so. `target` holds the
        class wanted for each query.
        """

    def prepare(self, task: Task) -> Callable[[Query], Iterable[Floats]]:
        """Return a function that yields a query's counterfactuals, each shaped as its ``x``.

        Override it to do shared work once, or to see a query's limits. The default calls `explain` with one query,
        and with another seed for each further counterfactual.
        """

        def find(query: Query) -> Iterator[Floats]:
            target = None if query.target is None else [query.target]
            for seed in query.rng().integers(2**32, size=query.k).tolist():
                X = query.x[np.newaxis].copy()
                X_cf = np.asarray(self.explain(X, task.model, task.X_train, target=target, seed=seed))
                if X_cf.shape != X.shape:
                    raise PluginError(f"The explainer returned the shape {X_cf.shape}, not {X.shape}.")
                yield X_cf[0]

        return find


class Generator(Component):
    """Makes texts."""

    #: The most texts that `batches` asks of `draw` at once.
    batch_size: ClassVar[int] = 10_000

    if TYPE_CHECKING:  # A subclass may set it, or compute it.

        @property
        def notes(self) -> Sequence[str]:
            """Sentences for a result, such as that the data is of another locale than the one asked for."""

    else:
        notes = ()

    @abstractmethod
    def draw(self, n: int, rng: np.random.Generator) -> Drawn:
        """Return `n` texts, and their attributes as columns of `n` values."""

    def random_state(self, *seeds: int) -> np.random.Generator:
        """Return an `rng` for `draw`. It depends on the class too, or years and days would rise and fall together."""
        return np.random.default_rng([zlib.crc32(type(self).__name__.encode()), *seeds])

    def batches(self, n: int, rng: np.random.Generator) -> Iterator[Drawn]:
        """Yield `n` texts in parts. Override it to stop early, if there are only so many."""
        names = None
        for start in range(0, n, self.batch_size):
            texts, attributes = self._checked_draw(min(self.batch_size, n - start), rng)
            names = list(attributes) if names is None else names
            if set(names) != set(attributes):
                raise PluginError(f"{type(self).__name__}.draw gave the attributes {names}, then {list(attributes)}.")
            yield texts, {name: attributes[name] for name in names}

    def _checked_draw(self, n: int, rng: np.random.Generator) -> Drawn:
        def column(what: str, values: Any) -> list[Any]:
            items = values.tolist() if isinstance(values, np.ndarray) else values
            if isinstance(items, str | Set) or not isinstance(items, Collection) or len(items) != n:
                raise PluginError(f"{owner} was asked for {n} texts, but its {what} are {reprlib.repr(values)}.")
            return [item.item() if isinstance(item, np.generic) else item for item in items]

        owner, drawn = f"{type(self).__name__}.draw", self.draw(n, rng)
        if not (isinstance(drawn, tuple | list) and len(drawn) == 2 and isinstance(drawn[1], Mapping)):
            raise PluginError(f"{owner} must return texts and a dict of their attributes, which may be empty.")
        texts = column("texts", drawn[0])
        for text in texts:
            if not isinstance(text, str):
                raise PluginError(f"{owner} gave {reprlib.repr(text)}, but every text must be a string.")
        attributes = {str(name): column(f"values of {name!r}", values) for name, values in drawn[1].items()}
        # An attribute's value names a group, which a result must be able to store.
        return texts, {
            name: [value if isinstance(value, int | float | None) else str(value) for value in values]
            for name, values in attributes.items()
        }


#: A perturbation that gives more variants of one text is taken not to stop.
MAX_VARIANTS = 100_000


class Perturbation(Component):
    """Varies a text."""

    @abstractmethod
    def perturb(self, text: str, rng: np.random.Generator) -> Iterable[str]:
        """Yield variants of `text`."""


@dataclasses.dataclass(frozen=True)
class Plan:
    """A check whose inputs have passed validation: the work left, and its scores' names if they are known."""

    run: Callable[[], Result]
    scores: Collection[str] | None = None


class Check(Component):
    """A test of a model. Its parameters are the keys of its entry in a config."""

    @abstractmethod
    def run(self, context: Context) -> Result:
        """Do the work. `context` gives the seed, and finds the files and models that parameters name."""

    def prepare(self, context: Context) -> Plan:
        """Override to load and validate inputs: every check of a config is prepared before any runs."""
        return Plan(functools.partial(self.run, context))
