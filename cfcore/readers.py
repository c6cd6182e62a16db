"""What a reader of data files must provide, and finding the one for a file."""

import dataclasses
from abc import abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, TypeVar

from cfcore.base import Component
from cfcore.components import Spec, attributed_to, full_name, resolve
from cfcore.errors import InputError, PluginError
from cfcore.files import format_suffix
from cfcore.parameters import construct, declared_parameters, parameters_of
from cfcore.registry import installed_plugins

T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class Expected:
    """What the caller expects of a table. It helps to find the header, so most formats can ignore it."""

    #: Names, in any letter case, or positions of columns that the caller will look for.
    columns: Collection[str | int] = ()
    #: Whether most cells are numbers.
    numbers: bool = False


class Reader(Component):
    """Reads one file format. Its parameters are the format's options, such as ``encoding``."""

    #: A "table" serves as texts, as series and as labels. "series" is for formats that hold only time series.
    gives: ClassVar[Literal["table", "series"]] = "table"

    @abstractmethod
    def read(self, path: Path, expected: Expected) -> Any:
        """Return a `DataTable`, or a `SeriesFile` if it `gives` series. Raise an `InputError` for a faulty file."""

    def read_as(self, kind: type[T], path: Path, expected: Expected) -> T:
        """Call `read`, and require what it returns to be a `kind`, such as `DataTable`."""
        with attributed_to(self):
            content = self.read(path, expected)
        if not isinstance(content, kind):
            raise PluginError(f"The reader {full_name(self)!r} must return a {kind.__name__}, not {type(content)}.")
        return content

    def is_table(self, path: Path, columns: Collection[str], roles: Collection[Collection[str]]) -> bool:
        """For a format that may also hold free text, say whether a file has columns.

        Its header would have one of `columns`. A header with a name from each of `roles` is surely one.
        """
        return True

    def with_options(self, **options: Any) -> Self:
        """Return a copy with the options that are not None. One that the format lacks is refused."""
        chosen = {name: value for name, value in options.items() if value is not None}
        for name in sorted(chosen.keys() - declared_parameters(type(self)).keys()):
            raise InputError(f"{name!r} does not apply to the format {full_name(self)!r}. Remove it.")
        return construct(type(self), parameters_of(self) | chosen)


def reader_for(path: Path, spec: Spec[Reader] | None = None, *, tables_only: bool = False) -> Reader:
    """Return the reader that `spec` names, or else the one for the file's suffix. No suffix counts as ``.txt``."""
    registry, suffix = installed_plugins(), format_suffix(path).partition(":")[0][1:] or "txt"
    if spec is not None or registry.matches(suffix, "readers"):
        reader = resolve(Reader, suffix if spec is None else spec)
        if reader.gives == "table" or not tables_only:
            return reader
        raise InputError("this format holds time series, but a table is needed here.")
    known = (
        entry.name
        for entry in registry.entries("readers")
        if not entry.plugin.built_in or not tables_only or entry.load().gives == "table"
    )
    raise InputError(
        f"the file's name must end in one of .{', .'.join(known)}, or 'reader' must name its format."
        + registry.failures("readers")
    )
