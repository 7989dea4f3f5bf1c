import html
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from qgis.core import (
    QgsFillSymbol,
    QgsProcessingException,
    QgsProject,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QImage

from poi_density_plugin.core.geodesy import Frame
from poi_density_plugin.processing.tourist.page_items import PageLayout
from scripts.headless import render
from simulation.cities import city
from simulation.photo_files import gps, jpeg, xmp
from tests.processing.driving import (
    TEMPORARY,
    Log,
    point_layer,
    qgis_process,
    records,
    run,
    run_in_background,
    save,
)
from tests.processing.test_tag_clusters import FIELDS, layer_of

MODEL = "Tourist map of a photo folder"
PLACES = {"Old Hall": (0, 0), "Spire": (900, 300), "Well": (100, -40)}


@pytest.fixture(scope="module")
def town():
    return layer_of(city(1, sights=8, people=80)[0])


@pytest.fixture(scope="module")
def album(tmp_path_factory):
    """Rows for five photos of each place. The well's files are missing."""
    pytest.importorskip("cv2")
    from simulation.scenes import write_photos

    folder, random, rows = tmp_path_factory.mktemp("photos"), np.random.default_rng(0), []
    for seed, (name, spot) in enumerate(PLACES.items()):
        paths = write_photos(folder, seed, 5, 320) if name != "Well" else ["gone.jpg"] * 5
        for user, path in enumerate(paths):
            position = Frame(4.4, 51.2).unproject(*random.normal(spot, 8))
            rows.append((*map(float, position), f"Antwerp;{name}", f"Author {user}", path))
    return rows


def album_layer(album, licence="CC BY 4.0"):
    longitude, latitude, tags, user, path = zip(*album)
    columns = {"tags": tags, "user": user, "path": path, "author": user}
    return point_layer(longitude, latitude, **columns, licence=[licence] * len(album))


def words(svg):
    lines = re.findall(r"<text[^>]*>([^<]*)</text>", Path(svg).read_text(encoding="utf-8"))
    return " ".join(html.unescape(" ".join(lines)).replace("\u2060", "").split())


def share_of(image, colour):
    """The share of the pixels that are exactly this 0xRRGGBB."""
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits().asstring(image.sizeInBytes()), np.uint32)
    return np.mean(pixels & 0xFFFFFF == colour)


def test_icons_go_on_the_layer_and_the_page_with_their_credits(album, tmp_path):
    output, page, log = tmp_path / "sights.gpkg", tmp_path / "map.svg", Log()
    outputs = {"OUTPUT": str(output), "MAP": str(page)}
    results = run(
        "touristmap", log, INPUT=album_layer(album), **FIELDS, PATH_FIELD="path", **outputs
    )
    rows = {row["name"]: row for row in records(output)}
    assert rows.keys() == PLACES.keys()
    assert (
        Path(rows["Spire"]["icon"]).parent == Path(results["FOLDER"]) == tmp_path / "sights-icons"
    )
    assert rows["Spire"]["n_views"] > 1
    assert rows["Well"]["icon"] is None
    assert "1 of 3 landmarks have no image file" in log.text
    assert page.read_text(encoding="utf-8").count("<image") >= 2
    text = words(page)
    assert rows["Spire"]["credit"] in text
    assert all(part in text for part in ("Antwerp", "Old Hall", "CC BY 4.0", "00 m"))


def test_credits_too_long_for_the_page_go_beside_it(album, tmp_path):
    source, page = album_layer(album, "a long licence " * 40), tmp_path / "map.svg"
    run("touristmap", INPUT=source, **FIELDS, PATH_FIELD="path", MAX_LANDMARKS=2, MAP=str(page))
    assert "map-credits.txt" in words(page)
    assert "Author 3" in (tmp_path / "map-credits.txt").read_text(encoding="utf-8")


def test_without_opencv_there_are_plain_markers(album, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    log, outputs = Log(), {"OUTPUT": TEMPORARY, "MAP": str(tmp_path / "map.pdf")}
    results = run(
        "touristmap", log, INPUT=album_layer(album), **FIELDS, PATH_FIELD="path", **outputs
    )
    assert [row["icon"] for row in records(results["OUTPUT"])] == [None] * 3
    assert "opencv" in log.text
    assert Path(results["MAP"]).read_bytes().startswith(b"%PDF")


def test_zooming_in_shows_more_of_the_saved_layer(town, tmp_path):
    output, log = str(tmp_path / "sights.gpkg"), Log()
    run("touristmap", log, INPUT=town, **FIELDS, OUTPUT=output)
    assert "plain markers" in log.text
    layer = QgsVectorLayer(output)
    far, near = (layer.extent().buffered(margin) for margin in (3, 0.005))
    few, many = (share_of(render([layer], view, layer.crs()), 0xB5382A) for view in (far, near))
    assert many > 3 * few > 0


def test_a_background_task_prints_over_base_layers_twice(town, tmp_path):
    land = QgsVectorLayer("Polygon?crs=EPSG:4326", "land", "memory")
    land.dataProvider().addFeatures(
        list(
            run("native:extenttolayer", INPUT=QgsRectangle(12, 41, 13, 42), OUTPUT=TEMPORARY)[
                "OUTPUT"
            ].getFeatures()
        )
    )
    land.renderer().setSymbol(QgsFillSymbol.createSimple({"color": "#abcdef"}))
    project = QgsProject.instance()
    project.addMapLayer(land)
    before = project.count()
    for paper, width in (("A4", 2480), ("Letter", 2550)):
        options = {"BASE_LAYERS": [land.id()], "PAPER": paper, "MAP": str(tmp_path / "map.png")}
        done, results, _ = run_in_background(
            "touristmap", INPUT=town, **FIELDS, **options, OUTPUT=TEMPORARY
        )
        assert done
        assert {"MAP", "OUTPUT"} <= results.keys()
        page = QImage(results["MAP"])
        assert page.width() == pytest.approx(width, abs=1)
        assert share_of(page, 0xABCDEF) > 0.4
    assert project.count() == before
    project.removeMapLayer(land)


def test_a_title_stays_text(town, tmp_path):
    title, page = "[% 6 * 7 %] <b>$CURRENT_DATE", tmp_path / "new" / "map.SVG"
    run("touristmap", INPUT=town, **FIELDS, TITLE=title, MAX_LANDMARKS=1, MAP=str(page))
    assert title in words(page)
    assert list(page.parent.iterdir()) == [page]


def test_an_unknown_format_is_refused(town, tmp_path):
    with pytest.raises(QgsProcessingException, match=r"\.pdf, \.svg or \.png"):
        run("touristmap", INPUT=town, **FIELDS, MAP=str(tmp_path / "map.docx"))


def test_the_command_line(town, tmp_path):
    source, page = save(town, tmp_path / "photos.gpkg"), tmp_path / "map.pdf"
    assert qgis_process("touristmap", INPUT=source, **FIELDS, MAP=page)["MAP"] == str(page)
    assert page.read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("background", [False, True])
def test_the_model_makes_a_map_of_a_folder(album, tmp_path, background):
    folder = tmp_path / "holiday"
    folder.mkdir()
    for number, (longitude, latitude, tags, _, path) in enumerate(album[:3] + album[5:8]):
        items = "".join(f"<rdf:li>{tag}</rdf:li>" for tag in tags.split(";"))
        keywords = xmp(f"<dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject>")
        picture = Path(path).read_bytes()[2:]
        data = jpeg(keywords, picture=picture, Artist="Zoë Ash", **gps(longitude, latitude))
        (folder / f"{number}.jpg").write_bytes(data)
    output, page = str(tmp_path / "sights.gpkg"), str(tmp_path / "map.svg")
    given = {"FOLDER": str(folder), "map:Landmarks": output, "map:Map": page}
    results = run_in_background(MODEL, **given)[1] if background else run(MODEL, **given)
    assert results["map:Map"] == page
    assert {row["name"] for row in records(output) if row["icon"]} == {"Old Hall", "Spire"}
    assert "Antwerp" in words(page)
    assert "Spire: Zoë Ash" in words(page)


@pytest.mark.parametrize("suffix", [".pdf", ".svg", ".png"])
def test_a_page_cut_short_fails_and_spares_the_older_one(town, tmp_path, monkeypatch, suffix):
    export = PageLayout._export

    def onto_a_full_disk(sheet, page):
        succeeded = export(sheet, page)
        page.write_bytes(page.read_bytes()[:4096])
        return succeeded

    monkeypatch.setattr(PageLayout, "_export", onto_a_full_disk)
    page, log = tmp_path / f"map{suffix}", Log()
    page.write_text("older")
    given = {"INPUT": town, **FIELDS, "MAX_LANDMARKS": 1, "MAP": str(page)}
    with pytest.raises(QgsProcessingException, match="Is the disk full"):
        run("touristmap", **given)
    assert "MAP" not in run_in_background("touristmap", log, **given)[1]
    assert "Is the disk full" in log.text
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


def test_an_unwritable_page_fails_before_any_work(town, tmp_path):
    page, log = tmp_path / f"{'long' * 80}.pdf", Log()
    assert not run_in_background("touristmap", log, INPUT=town, **FIELDS, MAP=str(page))[0]
    assert "Could not write" in log.text and "Landmarks found" not in log.text
    source = save(town, tmp_path / "photos.gpkg")
    given = [f"INPUT={source}", "TAGS_FIELD=tags", f"MAP={page}"]
    command = ["qgis_process", "run", "poidensity:touristmap", "--", *given]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode and "Could not write" in done.stderr
