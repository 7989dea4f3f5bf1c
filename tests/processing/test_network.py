import gzip

import pytest
from qgis.core import QgsApplication, QgsNetworkAccessManager, QgsNetworkRequestParameters
from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtNetwork import QNetworkProxy, QNetworkRequest

from poi_density_plugin.core.errors import Cancelled, InputError
from poi_density_plugin.core.job import Job
from poi_density_plugin.core.photos.online.client import PassingError, RefusedError
from poi_density_plugin.processing.inputs.network import Network, user_agent
from tests.services.fetching import Transcript
from tests.services.server import Fault, Services
from tests.services.shots import JPEG, Shot


@pytest.fixture
def send(services):
    services.shots = [Shot(1)]
    with Network(user_agent("me@example.org")) as network:
        yield lambda form=None, job=None: network.send(
            f"{services.origin}/images/1/a%20b.jpg", form, 1_000_000, job or Job()
        )


def test_our_requests_name_us_and_others_are_left_alone(services, send):
    assert send().body == JPEG
    QgsNetworkAccessManager.blockingGet(QNetworkRequest(QUrl(services.origin)))
    ours, other = services.seen
    assert ours.target == "/images/1/a%20b.jpg"
    assert ours.agent.startswith("POIDensityBot/0.")
    assert "(me@example.org) QGIS/" in ours.agent
    assert other.agent.startswith("Mozilla/5.0 QGIS/")


def test_a_contact_cannot_add_a_header():
    with pytest.raises(InputError, match="contact"):
        user_agent("me\r\nCookie: a")


def test_a_status_and_its_retry_after_are_a_reply(services, send):
    services.fail_next(Fault(429, b"slow down", {"Retry-After": "7"}))
    reply = send()
    assert (reply.status, reply.retry_after) == (429, "7")


def test_redirects_are_not_followed(services, send):
    with Services() as other:
        services.fail_next(Fault(307, headers={"Location": other.origin}))
        assert send(b"api_key=secret").status == 307
    assert not other.seen


@pytest.mark.parametrize("breaks", ["drop", "cut"])
@pytest.mark.parametrize("form", [None, b"a=b"])
def test_a_broken_connection_is_a_passing_fault(services, send, breaks, form):
    services.fault = lambda seen: Fault(breaks=breaks)
    with pytest.raises(PassingError):
        send(form)
    assert all(seen.query == ({"a": "b"} if form else {}) for seen in services.seen)


@pytest.mark.parametrize("packed", [False, True])
def test_the_size_of_a_reply_is_capped(services, send, packed):
    body = bytes(3_000_000)
    services.fail_next(
        Fault(200, gzip.compress(body), {"Content-Encoding": "gzip"})
        if packed
        else Fault(200, body)
    )
    with pytest.raises(RefusedError, match="larger than 1 MB"):
        send()


def test_a_silent_server_can_be_cancelled(services, send):
    said = Transcript()
    services.fault = lambda seen: setattr(said, "cancelled", True) or Fault(breaks="stall")
    with pytest.raises(Cancelled):
        send(job=Job(said))


def test_a_form_reaches_neither_the_message_log_nor_the_network_log(services, send):
    logged, manager = [], QgsNetworkAccessManager.instance()
    about_to_send = manager.requestAboutToBeCreated[QgsNetworkRequestParameters]
    connections = {
        about_to_send: lambda sent: logged.append(f"{sent.request().url()} {sent.content()}"),
        QgsApplication.messageLog().messageReceived: lambda text, *_: logged.append(text),
    }
    for signal, slot in connections.items():
        signal.connect(slot)
    services.fail_next(Fault(breaks="stall"))
    timeout = manager.timeout()
    manager.setTimeout(300)
    try:
        with pytest.raises(PassingError, match="time-out"):
            send(b"api_key=secret")
    finally:
        manager.setTimeout(timeout)
        for signal, slot in connections.items():
            signal.disconnect(slot)
    assert services.seen[0].query == {"api_key": "secret"}
    assert len(logged) == 2
    assert "secret" not in str(logged)


def test_the_proxy_set_in_qgis_is_used(services, send):
    manager = QgsNetworkAccessManager.instance()
    with Services() as proxy:
        through = QNetworkProxy(QNetworkProxy.ProxyType.HttpProxy, "127.0.0.1", proxy.server_port)
        manager.setFallbackProxyAndExcludes(through, [], [])
        try:
            send()
        finally:
            manager.setFallbackProxyAndExcludes(QNetworkProxy(), [], [])
    assert [seen.target for seen in proxy.seen] == [f"{services.origin}/images/1/a%20b.jpg"]
    assert not services.seen
