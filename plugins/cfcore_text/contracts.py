"""What a generator and a perturbation of texts must provide."""

import reprlib
import zlib
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np

from cfcore import Component, PluginError

#: Texts, and their attributes as columns with a value for each text.
Drawn: TypeAlias = tuple[Sequence[str], Mapping[str, Sequence[Any]]]


class Generator(Component):
    """The contract of a source of synthetic texts, such as names or random strings. Write `draw`.

    A generator can fill a slot of a pattern, and feed `input_space_robustness` and ``cfcore generate``.
    """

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
    """The contract of a change to texts that a robustness check applies, such as typos. Write `perturb`."""

    @abstractmethod
    def perturb(self, text: str, rng: np.random.Generator) -> Iterable[str]:
        """Yield variants of `text`."""

    def require_suitable(self, texts: Sequence[str]) -> None:
        """Raise an `InputError` if it is not made for these texts, as for their language. A check calls it first."""
