"""How long work reports progress, stops on request and spreads over cores."""

from __future__ import annotations

import logging
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Callable, Protocol, TypeVar

from .errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Seconds between looks at the cancel button while other threads work.
POLL_INTERVAL = 0.1
#: numpy holds the interpreter lock between calls, so more threads than this only queue for it.
MAX_THREADS = 8
#: Units handed to the executor at a time. It bounds the memory held by unread results.
IN_FLIGHT = 32


class Progress(Protocol):
    """What the core needs from its host."""

    def report(self, fraction: float) -> None:
        """Show that `fraction` (0 to 1) of the work is done."""

    def is_cancelled(self) -> bool:
        """Whether the user has asked to stop."""

    def log(self, message: str) -> None:
        """Tell the user something."""

    def warn(self, message: str) -> None:
        """Tell the user something that may affect the result."""


class LoggedProgress:
    """The default outside QGIS: messages go to the ``poi_density`` logger."""

    def report(self, fraction: float) -> None:
        pass

    def is_cancelled(self) -> bool:
        return False

    def log(self, message: str) -> None:
        logging.getLogger("poi_density").info(message)

    def warn(self, message: str) -> None:
        logging.getLogger("poi_density").warning(message)


@dataclass(frozen=True)
class Job:
    """A stretch of the progress bar, and the workers that may be used for it.

    Without an `executor`, independent units run on up to `threads` threads.
    """

    progress: Progress = LoggedProgress()  # noqa: RUF009 (it has no state)
    executor: Executor | None = None
    threads: int = min(os.cpu_count() or 1, MAX_THREADS)
    start: float = 0.0
    end: float = 1.0

    def part(self, start: float, end: float) -> Job:
        """The job for the stretch between two fractions of this one."""
        span = self.end - self.start
        return replace(self, start=self.start + start * span, end=self.start + end * span)

    def parts(self, sizes: Sequence[float]) -> list[Job]:
        """Consecutive stretches of this job, in proportion to `sizes`."""
        ends = [0.0, *accumulate(sizes)]
        return [self.part(start / ends[-1], end / ends[-1]) for start, end in zip(ends, ends[1:])]

    def check(self) -> None:
        """Raise `Cancelled` if the user has asked to stop."""
        if self.progress.is_cancelled():
            raise Cancelled

    def report(self, fraction: float) -> None:
        """Move the progress bar, and raise `Cancelled` if the user has asked to stop."""
        self.check()
        self.progress.report(self.start + fraction * (self.end - self.start))

    def log(self, message: str) -> None:
        self.progress.log(message)

    def warn(self, message: str) -> None:
        self.progress.warn(message)

    def steps(self, items: Sequence[Item]) -> Iterator[Item]:
        """Yield `items` in this thread, reporting progress before each."""
        for done, item in enumerate(items):
            self.report(done / len(items))
            yield item

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Yield `function` of each item, in order, computed by the workers.

        Both must pickle, since the executor may be a cluster's. Keep each unit under a second:
        one that has started runs to its end, although a cancel does not wait for it.
        """
        if self.executor is not None:
            yield from self._submit(self.executor, function, items)
        elif self.threads == 1 or len(items) < 2:
            yield from map(function, self.steps(items))
        else:
            pool = ThreadPoolExecutor(self.threads)
            try:
                yield from self._submit(pool, function, items)
            finally:
                pool.shutdown(wait=False)

    def _submit(
        self, executor: Executor, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        pending: deque[Future[Result]] = deque()
        try:
            for done in range(len(items)):
                for item in items[done + len(pending) : done + IN_FLIGHT]:
                    pending.append(executor.submit(function, item))
                self.report(done / len(items))
                while not wait([pending[0]], POLL_INTERVAL).done:
                    self.check()
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


#: Threads and a logger: what a Python caller gets without asking.
DEFAULT_JOB = Job()
#: For code that already runs as one unit of `Job.map`.
SERIAL_JOB = Job(threads=1)
