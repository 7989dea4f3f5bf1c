"""Asking a web service politely: its quota, its requests to wait, and its passing faults."""

from __future__ import annotations

import math
import time
from collections import deque
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Callable, Protocol, TypeVar

from ...errors import PoiDensityError
from ...job import POLL_INTERVAL, Job
from ..json_values import parse_json

Parsed = TypeVar("Parsed")

#: Bytes. The fullest reply of either API is about a megabyte, and a scaled image a few.
MAX_REPLY = 20_000_000
#: Seconds before each new try when the service names no wait. Wikimedia asks for at least 5.
BACKOFF: tuple[float, ...] = (5.0, 10.0, 20.0)
#: Seconds. Told to wait longer than this, we stop and keep what we have.
MAX_WAIT = 300.0
#: Statuses that mean "not now" rather than "no".
PASSING_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
#: Characters of a service's own words that are passed on to the user.
MAX_QUOTE = 200


class ServiceError(PoiDensityError):
    """The service cannot be used any further."""


class RefusedError(ServiceError):
    """One request was refused for good. Others may still succeed."""

    def __init__(self, message: str, code: object = None) -> None:
        super().__init__(message)
        #: The HTTP status, or the API's own code for the error.
        self.code = code


class PersistentError(ServiceError):
    """One request failed on every try."""


class PassingError(ServiceError):
    """A fault that may be gone on the next try."""


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    #: The `Retry-After` header, if there was one.
    retry_after: str = ""

    def json(self) -> dict[str, Any]:
        """The body as a JSON object. An empty body or an error page is a passing fault."""
        document = parse_json(self.body)
        if not isinstance(document, dict):
            raise PassingError("the reply is not JSON" if self.body else "the reply is empty")
        return document


class Transport(Protocol):
    """What the core needs from its host's network stack."""

    def send(self, url: str, form: bytes | None, limit: int, job: Job) -> Reply:
        """GET `url`, or POST `form` to it, once and without following redirects.

        Any HTTP status is a `Reply`. Raises `PassingError` if the connection fails or the body is
        cut short, `RefusedError` once the body passes `limit` bytes, and `Cancelled`.
        """


class Quota:
    """At most `requests` in any stretch of `seconds`."""

    def __init__(self, requests: int, seconds: float) -> None:
        self._seconds = seconds
        self._sent: deque[float] = deque(maxlen=requests)

    def book(self, now: float) -> float:
        """Count one more request, and return the seconds it must wait.

        >>> quota = Quota(2, 60.0)
        >>> quota.book(0.0), quota.book(1.0), quota.book(2.0)
        (0.0, 0.0, 58.0)
        """
        full = len(self._sent) == self._sent.maxlen
        wait = max(0.0, self._sent[0] + self._seconds - now) if full else 0.0
        self._sent.append(now + wait)
        return wait


def retry_delay(header: str, now: float) -> float | None:
    """The seconds that a `Retry-After` header asks for, as a count or a date (RFC 9110, 10.2.3).

    >>> retry_delay("120", 0), retry_delay("Thu, 01 Jan 1970 00:01:00 GMT", 0), retry_delay("", 0)
    (120.0, 60, None)
    """
    if header.strip().isdecimal():
        return float(header)
    moment = parsedate_tz(header)
    return max(0, mktime_tz(moment) - now) if moment and moment[0] <= 9999 else None


def quoted(remote: object) -> str:
    """A service's own words, fit for one line of a log."""
    return " ".join(str(remote).replace("<", " ").replace(">", " ").split())[:MAX_QUOTE]


@dataclass(frozen=True)
class Client:
    """One service, asked one request at a time."""

    name: str
    transport: Transport
    quota: Quota
    job: Job

    def call(self, url: str, read: Callable[[Reply], Parsed], form: bytes | None = None) -> Parsed:
        """`read` of the API's reply. It raises `PassingError` for faults sent with status 200."""
        return self._ask(url, read, form, self.quota)

    def fetch(self, url: str, read: Callable[[Reply], Parsed]) -> Parsed:
        """`read` of a file, which does not count towards the API's quota."""
        return self._ask(url, read, None, None)

    def _ask(
        self, url: str, read: Callable[[Reply], Parsed], form: bytes | None, quota: Quota | None
    ) -> Parsed:
        waits = iter(BACKOFF)
        while True:
            if quota and (wait := quota.book(time.monotonic())):
                self._pause(wait, "its quota of requests is used up")
            asked = None
            try:
                self.job.check()
                reply = self.transport.send(url, form, MAX_REPLY, self.job)
                asked = retry_delay(reply.retry_after, time.time())
                self._check_status(reply.status)
                return read(reply)
            except PassingError as fault:
                backoff = next(waits, None)
                if asked is not None and asked > MAX_WAIT:
                    raise ServiceError(
                        f"{self.name} asks us to come back in {asked / 60:,.0f} minutes: {fault}."
                    ) from None
                if backoff is None:
                    raise PersistentError(
                        f"{self.name} failed {len(BACKOFF) + 1} times running: {fault}."
                    ) from None
                self._pause(backoff if asked is None else asked, str(fault))

    def _check_status(self, status: int) -> None:
        if status in PASSING_STATUSES:
            raise PassingError("too many requests" if status == 429 else f"HTTP status {status}")
        if 300 <= status < 400:
            raise RefusedError(f"{self.name} sent a redirect, which is not followed.", status)
        if status != 200:
            raise RefusedError(f"{self.name} answered with HTTP status {status}.", status)

    def _pause(self, seconds: float, why: str) -> None:
        if seconds >= min(BACKOFF):
            self.job.log(f"Waiting {math.ceil(seconds):,} s for {self.name}: {why}.")
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.job.check()
            time.sleep(min(left, POLL_INTERVAL))
