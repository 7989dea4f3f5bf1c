from dataclasses import replace

import numpy as np
import pytest

from poi_density_plugin.core.discover.run import discover
from poi_density_plugin.core.errors import Cancelled
from poi_density_plugin.core.job import Job, LoggedProgress
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.observations import Observations
from poi_density_plugin.core.surface.geotiff import write_geotiff
from simulation.bearing_layers import degrees, ringed
from tests.bearings import aimed, ring

rasterio = pytest.importorskip("rasterio")
warp = pytest.importorskip("rasterio.warp")


def located_at(*origins, method="sightline-density"):
    rng = np.random.default_rng(0)
    sites = [aimed(ring(rng, 12, 600), ring(rng, 12, 30), origin=origin) for origin in origins]
    names = "longitude", "latitude", "azimuth"
    seen = Observations.of(*(np.concatenate([getattr(s, n) for s in sites]) for n in names))
    groups = tuple(map(str, origins))
    return locate(replace(seen, group=np.arange(len(seen)) // 12, group_names=groups), method)


def sample(file, longitude, latitude):
    x, y = warp.transform("EPSG:4326", file.crs, longitude, latitude)
    return np.array(list(file.sample(zip(x, y))))[:, 0]


@pytest.mark.parametrize("method", ["sightline-density", "adaptive"])
@pytest.mark.parametrize(
    ("origin", "crs"),
    [((13, 51), None), ((180, -17), None), ((30, 85), None), ((5.3, 60.4), "EPSG:25833")],
)
def test_the_file_holds_the_map_without_seams(tmp_path, origin, crs, method):
    located = located_at(origin, method=method)
    write_geotiff(located, tmp_path / "d.tif", crs)
    with rasterio.open(tmp_path / "d.tif") as file:
        values = file.read(1)
        assert max(values.shape) < 700
        assert (values.min(), values.max()) == (0, 1)
        assert float(file.tags(1)["STATISTICS_MEAN"]) == pytest.approx(values.mean(), rel=1e-4)
        assert file.compression and file.overviews(1)
        for patch in located.locations[0].density:
            if patch.source is not None:
                row, column = np.indices(patch.values().shape)[:, 1:-1:9, 1:-1:9].reshape(2, -1)
                written = sample(file, *patch.grid.position(column, row))
                assert abs(written - patch.values()[row, column]).max() < 0.07


@pytest.mark.parametrize("method", ["sightline-density", "adaptive"])
def test_a_discovery_is_written(tmp_path, method):
    seen = ringed(np.random.default_rng(0), [0, 900], 200, noise=5, stray=0.2)
    write_geotiff(discover(seen, method), tmp_path / "d.tif")
    with rasterio.open(tmp_path / "d.tif") as file:
        assert sample(file, *degrees([0, 900]).T).min() > 0.5


def test_sites_on_several_continents_are_coarsened_keeping_every_peak(tmp_path, caplog):
    located = located_at((2.3, 48.9), (-74, 40.7), (151.2, -33.9), (179.999, -17))
    write_geotiff(located, tmp_path / "d.tif")
    assert "coarsened" in caplog.text
    assert (tmp_path / "d.tif").stat().st_size < 200_000
    with rasterio.open(tmp_path / "d.tif") as file:
        peaks = np.array([(each.longitude, each.latitude) for each in located.locations])
        assert (sample(file, *peaks.T) == 1).all()
        coarsest = len(file.overviews(1)) - 1
    with rasterio.open(tmp_path / "d.tif", overview_level=coarsest) as file:
        assert (file.read(1) == 1).sum() == 4


def test_a_cancel_leaves_the_old_file_and_nothing_else(tmp_path):
    class WhileWriting(LoggedProgress):
        def is_cancelled(self):
            return len(list(tmp_path.iterdir())) > 1

    (tmp_path / "d.tif").write_text("old")
    with pytest.raises(Cancelled):
        write_geotiff(located_at((13, 51)), tmp_path / "d.tif", job=Job(WhileWriting()))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_one_group_scattered_round_the_world(tmp_path):
    rng = np.random.default_rng(1)
    seen = Observations.of(*rng.uniform([-180, -60, 0], [180, 70, 360], (25, 3)).T)
    located = locate(seen)
    write_geotiff(located, tmp_path / "d.tif")
    assert located.locations[0].status == "weak"
    with rasterio.open(tmp_path / "d.tif") as file:
        assert file.read(1).max() == 1
