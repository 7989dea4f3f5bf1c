import numpy as np
import pytest
import shapely

from poi_density_plugin.core.evaluate.dataset import Dataset
from poi_density_plugin.core.evaluate.metrics import Truth
from poi_density_plugin.core.evaluate.simulate import simulate


@pytest.fixture(scope="session")
def buildings():
    """Eight simulated landmarks, with 12 to 40 photos. The first has a name to escape."""
    west = np.arange(8) / 10
    outlines = shapely.box(west, 48, west + 0.0009, 48.0005)
    names = ["<script>A & B</script>", *"bcdefgh"]
    seen = simulate(outlines, 12 + 4 * np.arange(8), names=names).observations
    return Dataset(seen, Truth.of(outlines))
