import re
from collections.abc import Sequence

from cfcore import ReportFormat, Result
from cfcore.toolkit import printable


class Tap(ReportFormat):
    """The Test Anything Protocol, version 14, with a test for each verdict."""

    suffixes = (".tap",)

    def render(self, results: Sequence[Result]) -> str:
        verdicts = [(result.name, verdict) for result in results for verdict in result.verdicts]
        lines = ["TAP version 14", f"1..{len(verdicts)}"]
        for number, (check, verdict) in enumerate(verdicts, 1):
            # After an unescaped #, "TODO" in a user's text would excuse a failure.
            text = re.sub(r"[\\#]", r"\\\g<0>", printable(f"{check}: {verdict.message}"))
            lines.append(f"{'ok' if verdict.passed else 'not ok'} {number} - {text}")
        return "\n".join(lines) + "\n"
