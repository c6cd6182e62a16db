"""The pack's grammar. Its concept files need no code: the entry point in ``cfcore.concepts`` names their folder."""

from cfcore import hookimpl


@hookimpl
def cfcore_grammars() -> dict[str, str]:
    return {"nl": "cfcore_dutch.grammar:Dutch"}
