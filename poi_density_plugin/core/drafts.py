"""A run's results, kept out of sight until all are whole, and then put in the old ones' place."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Callable

from .files import writing

#: Bytes that must still fit after a file, if all of it did.
SPARE = 65_536


class Drafts:
    def __init__(self) -> None:
        self._folders: list[Path] = []
        self._steps: list[Callable[[], None]] = []

    def folder(self, parent: Path) -> Path:
        """A new hidden folder in `parent`. From there a file is moved without being copied."""
        folder = parent / f".{uuid.uuid4().hex[:12]}.part"
        with writing(parent):
            folder.mkdir(parents=True)
        self._folders.append(folder)
        return folder

    def when_whole(self, step: Callable[[], None]) -> None:
        """Have `publish` do this. A step may add more, which come after all that are waiting."""
        self._steps.append(step)

    def publish(self) -> None:
        while self._steps:
            self._steps.pop(0)()

    def discard(self) -> None:
        """Forget the steps, and remove whatever is left in the folders."""
        self._steps.clear()
        while self._folders:
            shutil.rmtree(self._folders.pop(), ignore_errors=True)


def require_room(folder: Path) -> None:
    """Raise `OSError` unless each file in `folder` could have been longer.

    Many writers say nothing when a full disk cuts their file short.
    """
    for path in filter(Path.is_file, folder.rglob("*")):
        size = path.stat().st_size
        with path.open("ab") as file:
            file.write(bytes(SPARE))
            file.flush()
            os.fsync(file.fileno())
        os.truncate(path, size)


def move_in(folder: Path, outdated: Iterable[Path] = ()) -> None:
    """Move the files of a drafts' folder up into its parent, and remove the `outdated` ones.

    If one cannot be moved, as when another program holds it open, all are left as they were.
    """
    moves = {folder.parent / draft.name: draft for draft in folder.iterdir()}
    old = [path for path in {*moves, *outdated} if path.is_file()]
    if len(moves) == 1 and set(old) <= set(moves):  # then the name is never without a file
        old = []
    with ExitStack() as undo:
        for source, target in (
            *((path, folder / uuid.uuid4().hex) for path in old),
            *((draft, path) for path, draft in moves.items()),
        ):
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()
