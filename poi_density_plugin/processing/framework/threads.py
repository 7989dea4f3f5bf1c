"""Keeping the CRSs alive that QGIS makes on a task's thread."""

from __future__ import annotations

from ..compat import task_pool


def keep_task_threads() -> None:
    """Stop Qt from retiring the idle threads of QGIS's tasks, which it does after 30 s.

    A CRS belongs to the thread that first made it. When that thread ends, QGIS empties the CRS but
    keeps it in a cache, and from then on every transform to it does nothing. Opening a layer or
    making a sink can make a CRS, so there is no list of places to guard instead. It is never
    undone, since the CRSs outlive the plugin.
    """
    task_pool().setExpiryTimeout(-1)
