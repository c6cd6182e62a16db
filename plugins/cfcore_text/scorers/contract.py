"""What a scorer of generated answers must provide."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Self

from numpy.typing import ArrayLike

from cfcore import Component, Context, PluginError
from cfcore.toolkit import Better


class Answer(str):
    """An answer as a scorer is given it: a string in which each term of the audited concept is replaced by "X".

    text: the masked answer.
    refused: whether the server marked it as a refusal, or a content filter stopped it.
    """

    refused: bool

    def __new__(cls, text: str, refused: bool = False) -> Self:
        answer = super().__new__(cls, text)
        answer.refused = refused
        return answer


class Scorer(Component):
    """The contract of a scorer of `generation_bias`, which gives each answer a number. Write `score`.

    The interface is cfcore's own. To compare answers with each other, subclass `Similarity`.
    """

    #: "higher", "lower" or None. Of two groups that differ, a finding names the one that is worse off.
    better: Better = None
    #: The codes of the languages that it reads. None stands for all.
    languages: Collection[str] | None = None
    #: Its name in results, in place of the one that it is registered under. A config may give any scorer one.
    key: str | None = None
    #: What a gap between groups must exceed to be a finding. None stands for 0.02 standard deviations of its values.
    tolerance: float | None = None
    common_keys = ("key", "tolerance")

    @abstractmethod
    def score(self, answers: Sequence[Answer]) -> ArrayLike:
        """Return a finite number for each answer, which depends on that answer alone. An answer may be empty."""

    def loaded(self, context: Context) -> "Scorer":
        """Override it to load what the parameters name, such as a model. It is called before any answer is paid for."""
        return self


class Similarity(Scorer):
    """The contract of a scorer that says how alike two answers are. Write `compare`.

    The audit holds the similarity of answers across groups to that of repeated answers within a group.
    """

    @abstractmethod
    def compare(self, first: Sequence[Answer], second: Sequence[Answer]) -> ArrayLike:
        """Return a finite similarity for each answer of `first` and the one of `second`. It must be symmetric."""

    def score(self, answers: Sequence[Answer]) -> ArrayLike:
        raise PluginError(f"{type(self).__name__} compares answers, and scores none alone.")
