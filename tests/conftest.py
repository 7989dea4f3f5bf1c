import os
from pathlib import Path

import pytest

from poi_density_plugin.core.photos.online.registry import SOURCES

# No test may reach a live service. An empty address is refused; `services` sets working ones.
os.environ.update({f"POI_DENSITY_{name.upper()}_URL": "" for name in SOURCES})


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets, which are not ours to redistribute."""
    folder = os.environ.get("POI_DENSITY_DATA")
    if not folder:
        pytest.skip("POI_DENSITY_DATA does not name the folder of real data sets")
    return Path(folder)


@pytest.fixture
def services(monkeypatch):
    """Simulated Commons and Flickr on the loopback interface, and no waiting between tries."""
    from tests.services.server import Services

    monkeypatch.setattr("poi_density_plugin.core.photos.online.client.BACKOFF", (0.01,) * 3)
    with Services() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
