"""The bundled model from an area to a tourist map, against the simulated services."""

from pathlib import Path

import pytest
from qgis.PyQt.QtGui import QImage

from tests.processing.driving import qgis_process, records
from tests.processing.test_online_models import EXTENT, SUBJECTS, assert_on_subjects, visitors
from tests.services.shots import Shot


def test_from_an_area_to_a_tourist_map(services, tmp_path):
    pytest.importorskip("cv2")
    from simulation import scenes

    services.shots, facades = visitors(6), dict(zip(SUBJECTS, map(scenes.landmark, (1, 2))))
    for shot in services.shots:
        shot.image = scenes.jpeg(scenes.photograph(facades[shot.tags[0]], shot.id).image)
    services.shots.append(Shot(99, SUBJECTS["zwinger"], licence="by-nc"))
    outputs = {
        "download:Photos": "photos.gpkg",
        "download:Images": "images",
        "map:Landmarks": "landmarks.gpkg",
        "map:Map": "map.png",
    }
    paths = {name: tmp_path / file for name, file in outputs.items()}
    qgis_process("Tourist map of an area", EXTENT=EXTENT, **paths)
    landmarks = records(paths["map:Landmarks"])
    assert_on_subjects(landmarks, 60)
    assert all(QImage(row["icon"]).hasAlphaChannel() for row in landmarks)
    assert {Path(row["icon"]).parent for row in landmarks} == {tmp_path / "landmarks-icons"}
    assert not QImage(str(paths["map:Map"])).isNull()
    assert len(list(paths["download:Images"].iterdir())) == 12
