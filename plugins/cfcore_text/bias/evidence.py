"""One concept's swaps and the model's answers, as arrays."""

import functools

import numpy as np

from cfcore import Floats
from cfcore_text.bias.design import Design, Family, Sample
from cfcore_text.bias.table import Indices
from cfcore_text.checks.answers import Answers


class Evidence(Design):
    """One concept's swaps with the model's answers. Each array has an entry for each swap."""

    def __init__(self, design: Design, answers: Answers) -> None:
        # The design's arrays are shared by the evidence of every label.
        vars(self).update(vars(design.among(~answers.unfit) if answers.unfit.any() else design))
        self._answers, self.scale, self.decides = answers, answers.scale, answers.decides
        self.p_original, self.p_counterfactual, self.scores, self.flipped = answers.compare(self.before, self.after)

    @property
    def reach(self) -> float:
        """A size that no swap's score exceeds."""
        return 1 if self.scale.bounded else float(np.abs(self.scores).max(initial=0))

    def gaps(self) -> Sample:
        """Return each source's mean absolute score."""
        return Sample(self.sources, np.zeros_like(self.sources), np.abs(self.scores)).averaged()

    def pairs(self, swaps: Indices) -> tuple[Floats, Floats]:
        """Return P before and after some swaps, and the numbers of the predicted labels."""
        rows = np.column_stack([self.before[swaps], self.after[swaps]])
        return self._answers.values[rows], self._answers.label_numbers[rows].astype(np.float64)

    @functools.cached_property
    def by_group(self) -> tuple[Sample, Sample, Sample]:
        """Three ways in which a text as one group differs from its set, averaged over the text's complete sets.

        They are P less the set's mean, its distance from the set's median, and the share of the other groups that
        get another label. For the last two, groups that share their words count once: else they would outvote the rest.
        """
        sets, _, rows = self.members
        _, first, at = np.unique(sets, return_index=True, return_inverse=True)
        p, labels = self._answers.values[rows], self._answers.label_numbers[rows]
        p = p - p[first][at]  # So that equal answers give exactly 0.
        distinct = np.unique(at * (rows.max(initial=0) + 1) + rows, return_index=True)[1]
        counts = np.bincount(at[distinct])
        ranked, starts = p[distinct][np.lexsort((p[distinct], at[distinct]))], np.cumsum(counts) - counts
        medians = (ranked[starts + (counts - 1) // 2] + ranked[starts + counts // 2]) / 2
        kinds = np.unique(at * (labels.max(initial=0) + 1) + labels, return_inverse=True)[1]
        agreeing = np.bincount(kinds[distinct])[kinds]
        return (
            self.per_text(self.centred(p)),
            self.per_text(np.abs(p - medians[at])),
            self.per_text((counts[at] - agreeing) / (counts[at] - 1)),
        )

    @property
    def effects(self) -> Sample:
        return self.by_group[0]

    @functools.cached_property
    def families(self) -> list[Family]:
        """For the test: with effects and distances in the unit of the scale, so that their size plays no part."""
        *changes, dissent = self.by_group
        scaled = (each._replace(values=each.values / self.scale.unit) for each in changes)
        return list(self.families_of(*scaled, dissent))
