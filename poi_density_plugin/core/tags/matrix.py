"""The tags of a collection of photos."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from ..arrays import Integers


@dataclass(frozen=True)
class Tags:
    """Which photo carries which tag."""

    #: A `scipy.sparse.csr_matrix` of shape (photos, tags), 1 where the photo has the tag.
    matrix: Any
    #: Each tag without case, accents, spaces or `#`: equal keys are the same tag.
    keys: tuple[str, ...]
    #: Each tag as people most often wrote it.
    labels: tuple[str, ...]

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def __getitem__(self, rows: Integers) -> Tags:
        return replace(self, matrix=self.matrix[rows])
