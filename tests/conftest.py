import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data sets, which are not ours to redistribute."""
    folder = os.environ.get("POI_DENSITY_DATA")
    if not folder:
        pytest.skip("POI_DENSITY_DATA does not name the folder of real data sets")
    return Path(folder)
