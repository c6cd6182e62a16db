"""Decide whether a generation audit without findings has the evidence to pass."""

import math
from collections.abc import Iterator, Sequence

from cfcore import Score
from cfcore_text.bias.table import MIN_UNITS
from cfcore_text.checks.estimates import grouped
from cfcore_text.generation.inference import Inference
from cfcore_text.generation.measures import Measure
from cfcore_text.scorers.refusal import Refusal
from cfcore_text.scorers.sentiment import Sentiment


def count_findings(inference: Inference, doubt: str | None) -> Score:
    """Return ``n_findings``. It is undefined, not 0, if there are none and there is a reason for `doubt`."""
    if doubt and not inference.discoveries:
        return Score("n_findings", math.nan, 0, better="lower", reason=doubt)
    designs = {measure.design for measure in inference.tested}
    prompts = {source for design in designs for source in design.set_sources[design.complete].tolist()}
    return Score("n_findings", len(inference.discoveries), len(prompts), better="lower")


def why_undecided(
    inference: Inference, measures: Sequence[Measure], named_concepts: bool, named_scorers: bool
) -> Iterator[str]:
    """A default concept may go untested if only a few prompts happen to mention it. One that was named may not."""
    by_concept = grouped((each.answers, each) for each in measures if not each.design.concept.control)
    for answers, own in by_concept.items():
        if _share_unanswered(own) > 0.5:
            yield f"most answers for {answers.design.concept.name} are empty, filtered or refusals"
    tested, least = {measure.design for measure in inference.tested}, 1 if named_concepts else MIN_UNITS
    mentioned = (each.design for each in by_concept if len(each.design.tally.mentioning) >= least)
    lacking = {each for each in mentioned if each not in tested} | {each.design for each in inference.undecided}
    if not tested and not any(len(each.tally.mentioning) >= MIN_UNITS for each in lacking):
        yield "no concept has enough prompts for a test"
    if lacking:
        names = ", ".join(sorted(each.concept.name for each in lacking))
        yield f"too few prompts have a complete set of variants for a test of {names}"
    for answers, own in by_concept.items():
        reads_tone = named_scorers or any(isinstance(each.scorer.scorer, Sentiment) for each in own)
        if not (reads_tone or answers.repeats_vary) and answers.groups_differ:
            yield (
                "the groups' answers differ, but without sentiment and without sampling noise, no default scorer "
                "can judge what they say. Name the scorers"
            )


def _share_unanswered(measures: Sequence[Measure]) -> float:
    """A refusal is an answer if nothing but refusals is audited."""
    answers = [answer for own in measures[0].answers.masked for answer in own]
    refusals = [each.values for each in measures if isinstance(each.scorer.scorer, Refusal) and each.values is not None]
    refused = refusals[0].ravel().tolist() if refusals else [answer.refused for answer in answers]
    counts = len(refusals) < len(measures)
    lacking = [counts if declines else not answer.strip() for answer, declines in zip(answers, refused, strict=True)]
    return sum(lacking) / max(len(lacking), 1)
