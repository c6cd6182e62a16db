"""What a metric, a distance, an outlier detector and an explainer of time series must provide."""

import dataclasses
import zlib
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfcore import Component, Floats, Model, PluginError
from cfcore.toolkit import Better

#: An ``(n, C, T)`` array or, when lengths differ, a list of ``(C, T)`` arrays. Never padded.
SeriesBatch: TypeAlias = Floats | Sequence[Floats]


#: The least and the greatest value, both allowed.
Bounds: TypeAlias = tuple[float, float]


class Metric(Component):
    """The contract of a metric, which scores counterfactuals against their queries.

    To write one, subclass `SeriesMetric`, which shares predictions, change masks and distances with other metrics.
    A direct subclass needs only `name` and `compute`, as in tscf-eval's manual.
    """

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
    common_keys = ("key",)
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
    """The contract of a distance: a finite, non-negative dissimilarity between two series.

    Only `between` is required. The other methods loop over it, and may be overridden for speed. Every metric, detector
    and explainer that has a `distance` parameter takes any distance. The interface is cfcore's own.
    """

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
    """The contract of a method of `Plausibility`, which tells whether series resemble the training data.

    It does what scikit-learn calls novelty detection, but `fit` returns a separate `FittedDetector`, since one
    detector is fitted several times: for each class, and for the controls that test it.
    """

    @abstractmethod
    def fit(self, X: SeriesBatch) -> FittedDetector:
        """Learn what is normal from the series of `X`."""


@dataclasses.dataclass(frozen=True)
class Task:
    """What `Explainer.prepare` is given: the model and the data that all queries share."""

    #: It takes arrays shaped as `X_train`, and counts their rows. Predicting the whole of `X_train` is not counted.
    model: Model
    #: The training series: ``(n, C, T)``, padded with trailing NaN.
    X_train: Floats
    #: The model's label for each training series.
    labels: NDArray[Any]
    #: The run's seed, for work that all queries share.
    seed: int
    #: How the user holds one series: ``(T,)``, ``(C, T)`` or ``(T, C)``.
    layout: Literal["flat", "channels_first", "time_first"]


@dataclasses.dataclass(frozen=True)
class Query:
    """One series to explain, with its goal and limits. The function that `Explainer.prepare` returns is given it."""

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
    #: The run's seed. `rng` gives a generator for this query alone.
    seed: int
    #: How many distinct counterfactuals are wanted.
    k: int = 1
    #: The most model rows that it may take. Beyond them, the model raises.
    budget: int | None = None

    def rng(self) -> np.random.Generator:
        """Return a new generator that depends on the seed and the series, and on no other query."""
        return np.random.default_rng([self.seed, zlib.crc32(self.x[~np.isnan(self.x)].tobytes())])


class Explainer(Component):
    """The contract of an explainer, which makes counterfactuals: series like the queries that get another class.

    Only `explain` is required. `cfcore.explain` and `compare` call it for one query at a time, count its model rows,
    and verify what it returns. The interface is cfcore's own; `External` adapts those of other libraries.
    """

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
