"""A reader, a model loader, a report format and a command, for cfcore."""

from cfcore import hookimpl


@hookimpl
def cfcore_readers() -> dict[str, str]:
    return {"sqlite": "cfcore_extras.sqlite:Sqlite"}


@hookimpl
def cfcore_model_loaders() -> dict[str, str]:
    return {"lexicon": "cfcore_extras.lexicon:Lexicon"}


@hookimpl
def cfcore_report_formats() -> dict[str, str]:
    return {"tap": "cfcore_extras.tap:Tap"}


@hookimpl
def cfcore_commands() -> dict[str, str]:
    return {"score": "cfcore_extras.score:PrintScore"}
