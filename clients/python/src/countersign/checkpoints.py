"""Keeps the checkpoints that come with each write, so that the log can later be held to them."""

import json
import os
import threading
from pathlib import Path
from typing import Any, NamedTuple

from countersign.errors import Fork

_MOST_IN_MEMORY = 4096
_MOST_FOR_EXPORT = 16  # the service's limit on `since`


class Checkpoint(NamedTuple):
    size: int
    origin: str
    root: str
    note: str

    @classmethod
    def parse(cls, note: str) -> "Checkpoint":
        origin, size, root, _ = note.split("\n", 3)
        return cls(int(size), origin, root, note)


class Checkpoints:
    """The checkpoints of one log. With a path, each is appended to that file, which processes may share.

    Signatures and consistency are the verifier's to check. This notices what needs no proof:
    two trees of one size, and a log that has become shorter.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self._path = None if path is None else Path(path).absolute()
        self._lock = threading.Lock()
        self._by_size: dict[int, Checkpoint] = {}
        self.latest: Checkpoint | None = None
        if self._path is not None:
            self._path.touch()
            self._load(self._path)

    def _load(self, path: Path) -> None:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                try:
                    if line.strip():
                        self._remember(Checkpoint.parse(json.loads(line)))
                except (ValueError, AttributeError) as error:
                    torn = isinstance(error, json.JSONDecodeError) and line.startswith('"')
                    if not torn:  # a crash can leave half a line
                        raise ValueError(f"{path}, line {number}: this is not a file of checkpoints") from None

    def keep(self, note: str) -> None:
        """Keep a signed checkpoint, and raise Fork if it contradicts one that is kept."""
        checkpoint = Checkpoint.parse(note)
        with self._lock:
            is_ours = (self.latest or checkpoint).origin == checkpoint.origin
            if self._path is not None and is_ours and self._by_size.get(checkpoint.size) != checkpoint:
                with self._path.open("ab") as file:  # before the check: a fork is worth keeping
                    file.write(b"\n" + json.dumps(note).encode())
            self._remember(checkpoint)

    def _remember(self, new: Checkpoint) -> None:
        latest = self.latest or new
        if new.origin != latest.origin:
            raise Fork(f"the kept checkpoints are of {latest.origin}, not of {new.origin}", latest.note, new.note)
        old = self._by_size.setdefault(new.size, new)
        if old.root != new.root:
            raise Fork(f"{new.origin} has signed two different trees of size {new.size}", old.note, new.note)
        self.latest = max(latest, new)
        if len(self._by_size) > _MOST_IN_MEMORY:
            for size in sorted(self._by_size)[1 : _MOST_IN_MEMORY // 2 : 2]:
                del self._by_size[size]

    def since(self) -> list[int]:
        """The sizes to export with: as many as one export takes, spread from the first to the latest."""
        return [checkpoint.size for checkpoint in self._sample()]

    def trust(self, log_key: str) -> dict[str, Any]:
        """A trust file's content, with the checkpoints that `since` names."""
        return {"log_key": log_key, "checkpoints": [checkpoint.note for checkpoint in self._sample()]}

    def _sample(self) -> list[Checkpoint]:
        with self._lock:
            kept = sorted(self._by_size.values())
        if len(kept) <= _MOST_FOR_EXPORT:
            return kept
        return [kept[i * (len(kept) - 1) // (_MOST_FOR_EXPORT - 1)] for i in range(_MOST_FOR_EXPORT)]
