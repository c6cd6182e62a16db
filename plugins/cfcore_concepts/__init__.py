"""The built-in concept lists. They are data, declared as any pack declares its own."""

from pathlib import Path

from cfcore import hookimpl


@hookimpl
def cfcore_concepts() -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for path in sorted(Path(__file__).parent.glob("*/[!.]*.toml")):
        files.setdefault(path.stem, []).append(path)
    return files
