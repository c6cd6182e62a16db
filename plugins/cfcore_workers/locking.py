"""A run holds its folder by SQLite's lock on the file of checkpoints. This module imports nothing slow."""

import contextlib
import sqlite3
from pathlib import Path

from cfcore.toolkit import FolderInUse

FILE_NAME = "checkpoints.sqlite"


def require_unlocked(folder: Path) -> None:
    """Raise `FolderInUse` if another run holds the folder."""
    try:
        if (folder / FILE_NAME).is_file():
            with contextlib.closing(sqlite3.connect(folder / FILE_NAME, timeout=0.5)) as database:
                database.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA user_version")
    except sqlite3.Error as error:  # Any other fault is for the run itself to report.
        raise_if_locked(error, folder)


def raise_if_locked(error: sqlite3.Error, folder: Path) -> None:
    if error.sqlite_errorname.startswith("SQLITE_BUSY"):
        raise FolderInUse(f"Another run is using {folder}. Wait for it, or use another folder.") from None
