import pytest

pytest.importorskip("qgis.core", reason="these tests need QGIS: run them with `make test`")


@pytest.fixture(scope="session", autouse=True)
def plugin():
    from scripts.headless import start

    return start()
