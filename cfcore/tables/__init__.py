"""Read CSV, TSV, xlsx and JSON Lines files as columns."""

from cfcore.tables.cells import cell_id, cell_label
from cfcore.tables.reading import SUFFIXES, read_table
from cfcore.tables.table import Table

__all__ = ["SUFFIXES", "Table", "cell_id", "cell_label", "read_table"]
