"""Merge the audits of a multi-label model's labels into one."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np

from cfcore import Finding, LazyColumn, Score
from cfcore.toolkit import counted
from cfcore_text.bias.audit import Audit
from cfcore_text.bias.scores import total_findings

#: The key of a score's group, and the column of the cases, that name the label.
KEY = "target_class"


def merged(audits: Sequence[Audit]) -> Audit:
    """Sentences and figures come label by label, and first for the label with the largest finding."""
    ranked = sorted(audits, key=lambda audit: -audit.findings[0][0] if audit.findings else 0)
    findings = [(size, _of_label(finding, audit.target)) for audit in audits for size, finding in audit.findings]
    found = ", ".join(f"{len(audit.findings)} for {audit.target}" for audit in ranked if audit.findings)
    opening = f"Audited {counted(len(audits), 'label')}, with p-values adjusted across them."
    size = len(audits[0].badness)
    labels: Sequence[Any] = [audit.target for audit in audits for _ in range(size)]
    views = [dataclasses.replace(view, title=f"{view.title} ({each.target})") for each in ranked for view in each.views]
    columns = {name: [audit.cases[name] for audit in audits] for name in audits[0].cases}
    return Audit(
        target=None,
        tolerance=audits[0].tolerance,
        n_findings=total_findings([audit.n_findings for audit in audits]),
        scores=list(_scores(audits, ranked[0])),
        findings=sorted(findings, key=lambda item: -item[0]),
        summary=[f"{opening} Findings: {found}." if found else opening, *_by_label(ranked, "summary")],
        notes=_by_label(ranked, "notes"),
        cases={KEY: labels} | {name: _concatenated(parts, size) for name, parts in columns.items()},
        badness=np.concatenate([audit.badness for audit in audits]),
        views=views,
    )


def _scores(audits: Sequence[Audit], leader: Audit) -> Iterator[Score]:
    """Coverage is that of the texts, so it is given once. A summary shows the `leader` and labels with findings."""
    for audit in audits:
        shown = audit is leader or bool(audit.findings)
        for score in audit.scores:
            if score.name != "coverage":
                detail = score.detail or not (shown or score.name == "group_gap")
                yield dataclasses.replace(score, group=score.group | {KEY: audit.target}, detail=detail)
    yield from (score for score in leader.scores if score.name == "coverage")


def _of_label(finding: Finding, label: Any) -> Finding:
    title, message = f"{label}: {finding.title}", f"For the label {label}: {finding.message}"
    return dataclasses.replace(finding, group=finding.group | {KEY: label}, title=title, message=message)


def _by_label(audits: Sequence[Audit], field: str) -> list[str]:
    """Return sentences with the label that each is about, and then once those that hold for all."""
    said: list[list[str]] = [getattr(audit, field) for audit in audits]
    shared = [sentence for sentence in said[0] if all(sentence in each for each in said)]
    own = ((audit.target, sentence) for audit, each in zip(audits, said, strict=True) for sentence in each)
    return [*(f"{label}: {sentence}" for label, sentence in own if sentence not in shared), *shared]


def _concatenated(parts: Sequence[Any], size: int) -> Sequence[Any]:
    if isinstance(parts[0], LazyColumn):  # The texts are the same for every label.
        return LazyColumn(parts[0].__getitem__, np.tile(np.arange(size), len(parts)))
    return cast(Sequence[Any], np.concatenate(parts))
