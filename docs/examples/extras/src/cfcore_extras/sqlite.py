import contextlib
import sqlite3
from pathlib import Path

from cfcore import DataTable, Expected, InputError, Reader, component
from cfcore.toolkit import suggest


@component
class Sqlite(Reader):
    """Reads one table of an SQLite database, in the order of its rows.

    table: its name, unless the database has only one.
    """

    table: str | None = None

    def read(self, path: Path, expected: Expected) -> DataTable:
        try:
            with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
                tables = [name for [name] in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
                table = tables[0] if self.table is None and len(tables) == 1 else self.table
                if table not in tables:
                    raise InputError(f"'table' must name one of the database's tables. {suggest(table, tables)}")
                cursor = database.execute('SELECT * FROM "{}" ORDER BY rowid'.format(table.replace('"', '""')))
                rows = cursor.fetchall()
        except sqlite3.Error as error:
            raise InputError(f"cannot be read as an SQLite database: {error}.") from error
        columns = {name: [row[at] for row in rows] for at, (name, *_) in enumerate(cursor.description)}
        return DataTable(columns, lines=range(1, len(rows) + 1), typed=True)
