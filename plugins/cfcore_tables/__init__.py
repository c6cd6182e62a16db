"""Read CSV, TSV, xlsx and JSON Lines files as columns."""

from cfcore.tables.cells import cell_id, column_labels
from cfcore.tables.reading import SUFFIXES, read_table
from cfcore.tables.table import Table

__all__ = ["SUFFIXES", "Table", "cell_id", "column_labels", "read_table"]
