"""The core's `Transport` on QGIS's network stack, with its proxies, certificates and time-out."""

from __future__ import annotations

from configparser import ConfigParser
from contextlib import suppress
from typing import Any

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsAuthMethodConfig,
    QgsNetworkAccessManager,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QEventLoop, QIODevice, QTimer, QUrl
from qgis.PyQt.QtNetwork import QNetworkReply, QNetworkRequest

from ...core.errors import InputError
from ...core.job import POLL_INTERVAL, Job
from ...core.photos.online.client import PassingError, RefusedError, Reply, quoted
from ..framework.resources import RESOURCES, tr

Attribute = QNetworkRequest.Attribute
#: Wikimedia's header for programs whose host sets the User-Agent. It also marks our requests.
AGENT_HEADER = b"Api-User-Agent"


def stored_key(configuration_id: str) -> str:
    """The password of a configuration in QGIS's authentication manager."""
    configuration = QgsAuthMethodConfig()
    QgsApplication.authManager().loadAuthenticationConfig(configuration_id, configuration, True)
    key = configuration.config("password")
    if not key:
        # Not naming the value: it may be a key that was typed in by mistake.
        raise InputError(
            tr(
                "The authentication configuration does not exist, is locked, or has no password. "
                "Choose a Basic one that has the API key as its password."
            )
        )
    return key


def user_agent(contact: str) -> str:
    """Program, version and operator, as Wikimedia's User-Agent policy asks."""
    metadata = ConfigParser(interpolation=None)
    metadata.read(RESOURCES.parent / "metadata.txt", encoding="utf-8")
    if not (contact.isascii() and contact.isprintable()):
        raise InputError(tr("The contact must be an email or web address in plain ASCII."))
    operator = f" ({contact})" if contact else ""
    return f"POIDensityBot/{metadata['general']['version']}{operator} QGIS/{Qgis.QGIS_VERSION_INT}"


def _restore_agent(request: QNetworkRequest) -> None:
    if request.rawHeader(AGENT_HEADER).startsWith(b"POIDensityBot/"):
        request.setRawHeader(b"User-Agent", request.rawHeader(AGENT_HEADER))


class _Form(QIODevice):
    """A request's body. QGIS copies bodies given as bytes into its network log, but not this."""

    def __init__(self, content: bytes) -> None:
        super().__init__()
        self._content = content
        self.open(QIODevice.OpenModeFlag.ReadOnly | QIODevice.OpenModeFlag.Unbuffered)

    def size(self) -> int:
        return len(self._content)

    def readData(self, limit: int) -> bytes:
        return self._content[self.pos() : self.pos() + limit]


class Network:
    """Use it in a `with` block: QGIS overwrites every User-Agent, and only a preprocessor, which
    sees all of QGIS's requests while it is installed, can put ours back."""

    def __init__(self, agent: str) -> None:
        self._agent = agent.encode()

    def __enter__(self) -> Network:
        self._preprocessor = QgsNetworkAccessManager.setRequestPreprocessor(_restore_agent)
        return self

    def __exit__(self, *_: Any) -> None:
        QgsNetworkAccessManager.removeRequestPreprocessor(self._preprocessor)

    def send(self, url: str, form: bytes | None, limit: int, job: Job) -> Reply:
        request, manager = self._request(url), QgsNetworkAccessManager.instance()
        if form is None:
            reply = manager.get(request)
        else:
            request.setRawHeader(b"Content-Type", b"application/x-www-form-urlencoded")
            device = _Form(form)
            reply = manager.post(request, device)
            device.setParent(reply)
        try:
            body = _receive(reply, limit, job)
            status, error = reply.attribute(Attribute.HttpStatusCodeAttribute), reply.error()
            if error == QNetworkReply.NetworkError.OperationCanceledError:  # by QGIS's time-out
                raise PassingError(tr("no answer within QGIS's network time-out"))
            if status is None or (status == 200 and error != QNetworkReply.NetworkError.NoError):
                raise PassingError(quoted(reply.errorString()))
            return Reply(status, body, bytes(reply.rawHeader(b"Retry-After")).decode("latin-1"))
        finally:
            reply.abort()
            # PyQt would hear of the deletion later, in the main thread, and by then take the next
            # reply at the same address for the deleted one.
            with suppress(TypeError):  # if nothing is connected
                reply.destroyed.disconnect()
            sip.delete(reply)  # with its children, now, in the thread that made them

    def _request(self, url: str) -> QNetworkRequest:
        request = QNetworkRequest(QUrl.fromEncoded(url.encode()))
        request.setRawHeader(AGENT_HEADER, self._agent)
        for attribute, value in (
            (
                Attribute.RedirectPolicyAttribute,
                QNetworkRequest.RedirectPolicy.ManualRedirectPolicy,
            ),
            (Attribute.CacheLoadControlAttribute, QNetworkRequest.CacheLoadControl.AlwaysNetwork),
            (Attribute.CacheSaveControlAttribute, False),
        ):
            request.setAttribute(attribute, value)
        return request


def _receive(reply: QNetworkReply, limit: int, job: Job) -> bytes:
    """The body, unpacked, while watching its size and the cancel button."""
    loop, timer, body = QEventLoop(reply), QTimer(reply), bytearray()
    for signal in (reply.readyRead, reply.finished, timer.timeout):
        signal.connect(loop.quit)
    timer.start(round(1000 * POLL_INTERVAL))
    while True:
        job.check()
        is_finished = reply.isFinished()
        if len(body) + reply.bytesAvailable() > limit:
            raise RefusedError(tr("The reply is larger than {} MB.").format(limit // 1_000_000))
        if reply.isOpen():
            body += bytes(reply.readAll())
        if is_finished:
            return bytes(body)
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
