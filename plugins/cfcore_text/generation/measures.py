"""Score the answers to one concept's sets of variants."""

import functools
import itertools
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cfcore import Floats, ModelError
from cfcore_text.bias.design import Design, Sample
from cfcore_text.bias.table import Indices
from cfcore_text.checks.scales import Scale
from cfcore_text.generation.masking import Masker
from cfcore_text.generation.scorers import ReadyScorer
from cfcore_text.generation.store import Record, Request
from cfcore_text.scorers.contract import Answer

#: In a larger set, a group's answers are compared with those of `_PARTNERS` other groups, drawn at random.
_ALL_PAIRS, _PARTNERS = 9, 4
_DEFAULT_TOLERANCE = 0.02


class ConceptAnswers:
    """The answers to a concept's complete sets. Each list has an entry for each of the design's members."""

    def __init__(
        self,
        design: Design,
        masker: Masker,
        prompts: Sequence[str],
        records: Mapping[Request, Record],
        samples: int,
        *,
        greedy: bool,
    ) -> None:
        self.design, self.samples, sets = design, samples, design.members.sets
        self._masker, self._greedy = masker, greedy
        self.prompts = [prompts[row] for row in design.members.rows]
        self.records = [[records[prompt, sample] for sample in range(samples)] for prompt in self.prompts]
        #: The members of each set, its source first.
        self.sets: list[Indices] = np.split(np.argsort(sets, kind="stable"), np.bincount(sets).cumsum())
        self.sets = [members for members in self.sets if len(members)]
        self.masked: list[list[Answer]] = [[] for _ in self.prompts]
        for members in self.sets:
            mask = functools.cache(masker.for_set([self.prompts[member] for member in members]))
            for member in members:
                answers = (record.completion for record in self.records[member])
                self.masked[member] = [
                    Answer(mask(each.text), each.refused or each.finish_reason == "content_filter") for each in answers
                ]

    @functools.cached_property
    def comparable(self) -> list[list[Answer]]:
        """The answers as a similarity gets them."""
        bare = functools.cache(self._masker.for_comparing({*itertools.chain(*self.masked)}))
        return [[Answer(bare(each), each.refused) for each in answers] for answers in self.masked]

    @functools.cached_property
    def repeats_vary(self) -> bool:
        """Whether the model samples. At temperature 0, a server's rounding still changes an answer now and then."""
        return not self._greedy and 4 * sum(len(set(answers)) > 1 for answers in self.masked) > len(self.masked)

    @property
    def groups_differ(self) -> bool:
        return any(len({self.comparable[member][0] for member in members}) > 1 for members in self.sets)


@dataclass(frozen=True, eq=False)
class Measure:
    """One scorer's values for one concept. `means` and `effects` have an entry for each member of the design."""

    answers: ConceptAnswers
    scorer: ReadyScorer
    scale: Scale
    #: The mean score of its answers; or their mean similarity to the other groups' answers.
    means: Floats
    #: That less the mean of its set; or less the similarity of repeated answers within the same groups.
    effects: Floats
    #: The score of each answer, as (member, sample), and NaN where a judge gave no verdict. None for a similarity.
    values: Floats | None = None

    @property
    def design(self) -> Design:
        return self.answers.design

    @property
    def group(self) -> dict[str, str]:
        return {"concept": self.design.concept.name, "scorer": self.scorer.name}

    @property
    def tolerance(self) -> float:
        return _DEFAULT_TOLERANCE * self.scale.unit if self.scorer.tolerance is None else self.scorer.tolerance

    def overall(self, values: Floats) -> Sample:
        """Average a value of each member over each prompt's groups."""
        sample = self.design.per_text(values)
        return sample._replace(groups=np.zeros_like(sample.groups)).averaged()


def measure(answers: ConceptAnswers, scorer: ReadyScorer, seed: int) -> Measure:
    if scorer.compares:
        return _similarity(answers, scorer, np.random.default_rng(seed))
    values = scorer.score(list(itertools.chain(*answers.masked))).reshape(-1, answers.samples)
    for member in np.flatnonzero(np.isnan(values).all(axis=1)).tolist():
        raise ModelError(
            f"{scorer.name}: the judge's verdict fits none of its choices for every answer to "
            f"{reprlib.repr(answers.prompts[member])}. Make its template ask for one of them."
        )
    means, scale = np.nanmean(values, axis=1), Scale.of("score", None, values[~np.isnan(values)])
    return Measure(answers, scorer, scale, means, answers.design.centred(means), values)


def _similarity(answers: ConceptAnswers, scorer: ReadyScorer, rng: np.random.Generator) -> Measure:
    """The effect of two groups is their similarity less the mean of their own: about 0 if they are treated alike."""
    masked, rows, samples = answers.comparable, answers.design.members.rows, range(answers.samples)

    def mean_similarity(members: Sequence[tuple[int, int]], of_samples: Sequence[tuple[int, int]]) -> Floats:
        first, second = (
            [masked[pair[side]][sample[side]] for pair in members for sample in of_samples] for side in (0, 1)
        )
        return np.asarray(scorer.compare(first, second).reshape(-1, len(of_samples)).mean(axis=1))

    own = [(member, member) for member in range(len(masked))]
    within = mean_similarity(own, list(itertools.combinations(samples, 2)))
    pairs = [pair for members in answers.sets for pair in _pairs(members, rng)]
    one, other = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    baseline = (within[one] + within[other]) / 2
    # Groups that share their words share their answers, each of which would be compared with itself.
    across = np.where(
        rows[one] == rows[other], baseline, mean_similarity(pairs, [*itertools.product(samples, samples)])
    )

    def by_member(values: Floats) -> Floats:
        ends = np.concatenate([one, other])
        return np.asarray(np.bincount(ends, np.tile(values, 2)) / np.bincount(ends), dtype=np.float64)

    return Measure(answers, scorer, Scale.of("score", None, across), by_member(across), by_member(across - baseline))


def _pairs(members: Indices, rng: np.random.Generator) -> Iterator[tuple[int, int]]:
    if len(members) <= _ALL_PAIRS:
        return itertools.combinations(members.tolist(), 2)
    ring = rng.permutation(members)
    return (pair for step in range(1, 1 + _PARTNERS // 2) for pair in zip(ring, np.roll(ring, step), strict=True))
