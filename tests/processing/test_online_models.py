"""The bundled models that start from an area, against the simulated services."""

import pytest

from poi_density_plugin.core.geodesy import GEOD
from poi_density_plugin.core.photos.online.registry import SOURCES
from tests.processing.driving import TEMPORARY, records, run
from tests.services.shots import Shot

EXTENT = "13.68,13.78,51.01,51.09 [EPSG:4326]"
SUBJECTS = {"frauenkirche": (13.7416, 51.0519), "zwinger": (13.7239, 51.0530)}


def visitors(count):
    """Simulated photos of each subject, by different people all round it."""
    shots = []
    for tag, subject in SUBJECTS.items():
        for step in range(count):
            *camera, azimuth = GEOD.fwd(*subject, 137.5 * step, 50 + 7 * (step % 6))
            exif = {"GPSImgDirection": (azimuth + step % 5 - 2) % 360, "GPSImgDirectionRef": "T"}
            number, tags = len(shots) + 1, (tag, "dresden")
            shots.append(Shot(number, tuple(camera), owner=f"p{number}", tags=tags, exif=exif))
    return shots


def assert_on_subjects(rows, metres):
    assert sorted(row["name"] for row in rows) == sorted(SUBJECTS)
    for row in rows:
        assert GEOD.inv(*row["geometry"].coords[0], *SUBJECTS[row["name"]])[2] < metres


@pytest.mark.parametrize("source", SOURCES)
def test_from_an_area_to_its_subjects(services, source):
    services.shots = visitors(25)
    outputs = {"download:Photos": TEMPORARY, "discover:Estimates": TEMPORARY}
    results = run("Discover subjects in an area", EXTENT=EXTENT, SOURCE=source, **outputs)
    assert_on_subjects(records(results["discover:Estimates"]), 15)
    assert not any(seen.is_image for seen in services.seen)
