"""The cases and the figures of a result, and how a diff pairs two results."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cfcore import CaseGuide, Distributions, Estimate, Intervals, Spread, Table, TextDiffs
from cfcore.toolkit import View, worst_rows
from cfcore_text.attribution.evidence import EFFECT, Keyword
from cfcore_text.attribution.findings import Attribution
from cfcore_text.checks.views import DIFFS, clipped, marked, text_diff

_DRAWN, _BOXES = 30, 12
_LEAST_REACH = 0.05


def cases_and_guide(attribution: Attribution) -> tuple[dict[str, Any], CaseGuide]:
    """Return a row for each text of each reported word. It has an excerpt, as whole texts would repeat by the word."""
    occlusions, keywords = attribution.occlusions, attribution.with_cases
    rows = [(keyword, removal) for keyword in keywords for removal in keyword.removals.tolist()]
    first_rows = [own[0] for own in occlusions.corpus.rows]
    # In the order of the texts, each is split into words once.
    excerpts = {at: marked(occlusions.source(at), occlusions.edits(at)[:1]) for at in sorted({at for _, at in rows})}
    labels = list(attribution.evidence[0].group)
    cases: dict[str, Any] = {
        **{key: [keyword.evidence.target for keyword, _ in rows] for key in labels},
        "keyword": [keyword.word for keyword, _ in rows],
        "concept": [attribution.concept_of(keyword) for keyword, _ in rows],
        "index": [first_rows[occlusions.sources[at]] for _, at in rows],
        "excerpt": [excerpts[at] for _, at in rows],
        "p_original": np.array([keyword.evidence.before[at] for keyword, at in rows]),
        "p_without": np.array([keyword.evidence.after[at] for keyword, at in rows]),
        "effect": np.array([keyword.evidence.effects[at] for keyword, at in rows]),
        "unit": [first_rows[occlusions.units[at]] for _, at in rows],
    }
    # The worst cases are those of findings, and then the largest.
    sizes = np.abs(cases["effect"])
    badness = sizes + sizes.max(initial=0) * np.array([keyword.found for keyword, _ in rows])
    return cases, CaseGuide([*labels, "keyword", "index"], "unit", {EFFECT: "effect"}, worst_rows(badness), ["texts"])


def figures(attribution: Attribution) -> Iterator[View]:
    scale, found = attribution.scale, attribution.found
    axis = f"change in {'P' if attribution.evidence[0].group else scale.name} that the word makes"
    if drawn := sorted(attribution.leading(_DRAWN), key=lambda keyword: -keyword.score.value):
        estimates = [
            Estimate.of(each.score, _label(attribution, each), "finding" if each.found else "no finding")
            for each in drawn
        ]
        caption = "The largest findings and, if there is room, other effects. The 95% intervals are not adjusted."
        least = _LEAST_REACH * scale.unit
        yield Intervals("Keyword effects", estimates, axis, 0, caption, [-least, least])
    if found:
        spreads = [Spread.of(clipped(each.name), each.evidence.effects[each.removals]) for each in found[:_BOXES]]
        yield Distributions("Effects by text", spreads, axis, 0, "For the largest findings, a value for each text.")
        diffs = []
        for keyword in found[:DIFFS]:
            evidence, removal = keyword.evidence, keyword.clearest
            values = f"{evidence.before[removal]:{scale.form}} to {evidence.after[removal]:{scale.form}}"
            caption = f'Without "{clipped(keyword.word)}", {evidence.scale.name} goes from {values}'
            diffs.append(text_diff(evidence.occlusions.source(removal), evidence.occlusions.edits(removal), caption))
        yield TextDiffs("The removals that matter most", diffs, "For each finding, the text that shows it best.")
    if untested := attribution.untested:
        rows = [
            [_label(attribution, each), f"{each.score.value:+{scale.form}}", str(each.score.n)] for each in untested
        ]
        caption = "The largest effects, which may be chance. To test a word, add texts that have it."
        yield Table("Words in too few texts for a test", ["keyword", "effect", "texts"], rows, caption=caption)


def _label(attribution: Attribution, keyword: Keyword) -> str:
    concept = attribution.concept_of(keyword)
    return clipped(keyword.name) + f" ({concept})" * bool(concept)
