"""Read Parquet files, with pyarrow."""

from pathlib import Path

from cfcore import Expected, InputError, MissingDependencyError, Reader, component
from cfcore.toolkit import describe_error, open_bytes
from cfcore_tables.frames import frame_table
from cfcore_tables.table import DataTable

#: Values, each of a list's too. Compression lets a small file hold more than memory does.
MAX_CELLS = 2**28


@component
class Parquet(Reader):
    """Reads a Parquet file, as pandas, polars and Hugging Face's datasets write it. It needs the extra ``parquet``.

    header: it may only be true, since the file always names its columns.
    """

    header: bool | None = None

    def read(self, path: Path, expected: Expected) -> DataTable | None:
        if self.header is False:
            raise InputError("'header' does not apply to Parquet, which always names its columns. Remove it.")
        try:
            from pyarrow import ArrowException, parquet
        except ImportError as error:
            raise MissingDependencyError(
                "A Parquet file needs pyarrow. In a clone of cfcore, run: pip install '.[parquet]'"
            ) from error
        with open_bytes(path) as stream:
            try:
                file = parquet.ParquetFile(stream, page_checksum_verification=True)
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                cells = sum(group.column(at).num_values for group in groups for at in range(group.num_columns))
                if cells > MAX_CELLS:
                    raise InputError(f"its {cells:,} values are past the limit of {MAX_CELLS:,}. Split the file.")
                return frame_table(file.read(use_threads=False), expected)
            except InputError:
                raise
            except (ArrowException, OSError, ValueError, OverflowError) as error:
                raise InputError(f"cannot be read as a Parquet file: {describe_error(error)}") from error
