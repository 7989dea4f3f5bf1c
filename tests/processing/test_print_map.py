import re
from pathlib import Path

import numpy as np
import pytest
from qgis.core import (
    QgsExpression,
    QgsExpressionContext,
    QgsFontUtils,
    QgsGeometry,
    QgsLayoutExporter,
    QgsLayoutItemLabel,
    QgsLayoutItemMap,
    QgsPrintLayout,
    QgsProcessingException,
    QgsProject,
    QgsReadWriteContext,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QColor, QImage
from qgis.PyQt.QtXml import QDomDocument

from poi_density_plugin.processing.styles.photos import photos_style
from poi_density_plugin.processing.tourist.wording import standard_wording
from simulation.cities import city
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
from tests.processing.test_tourist_map import share_of, words

GREEN = 0x12AB34


@pytest.fixture(scope="module")
def town():
    return layer_of(city(1, sights=8, people=80)[0])


def released_layer(**changes):
    """The fields that tagclusters wrote in 0.1.0."""
    names = ["old hall", "spire", "well", "mill"]
    columns = {
        "group": names,
        "name": names,
        "rank": [1, 2, 3, 4],
        "importance": [1.0, 0.3, 0.15, 0.05],
        "n_users": [1234, 310, 150, 52],
        "n_photos": [2000, 400, 200, 60],
        "tags": names,
        "region_tags": ["antwerp;belgium"] * 4,
        "radius_m": [60.0] * 4,
        "placed_on": ["crowd"] * 4,
        **changes,
    }
    return point_layer([4.40, 4.41, 4.42, 4.43], [51.2, 51.21, 51.2, 51.21], "EPSG:3857", **columns)


def printed(tmp_path, source, log=None, **more):
    return words(run("printmap", log, INPUT=source, MAP=str(tmp_path / "map.svg"), **more)["MAP"])


def loaded(template, project):
    layout, document = QgsPrintLayout(project), QDomDocument()
    document.setContent(Path(template).read_bytes())
    assert layout.loadFromTemplate(document, QgsReadWriteContext())[1]
    return layout


def items(layout, kind):
    return [item for item in layout.items() if isinstance(item, kind)]


def green_file(path, size=(90, 30)):
    image = QImage(*size, QImage.Format.Format_RGB32)
    image.fill(QColor(GREEN))
    assert image.save(str(path))
    return str(path)


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson"])
def test_a_layer_of_the_first_release_prints(tmp_path, suffix):
    text = printed(tmp_path, save(released_layer(), tmp_path / f"old.{suffix}"))
    assert "1 Old Hall 1,234 2 Spire 310 3 Well 150 4 Mill 52" in re.sub(" Photographers", "", text)
    assert all(part in text for part in ("Antwerp", "Photographers", "a must"))
    assert "Enlarged area" not in text


def test_unsaved_edits_reach_the_page(town, tmp_path):
    output = run("touristmap", INPUT=town, **FIELDS, OUTPUT=str(tmp_path / "s.gpkg"))["OUTPUT"]
    layer = QgsVectorLayer(output)
    first, second, third, *_, last = layer.getFeatures()
    green_file(tmp_path / "own.png")
    layer.startEditing()
    first["label"], third["name"], last["rank"] = "Prager Straße", "Goldener Reiter", 1
    first["icon"], third["icon"] = "own.png", "gone.png"
    first.setGeometry(QgsGeometry.fromWkt("Point(12.6 41.89)"))
    for feature in first, third, last:
        layer.updateFeature(feature)
    layer.deleteFeature(second.id())
    log = Log()
    text = printed(tmp_path, layer, log)
    index = text[text.index("Top sights") :]
    assert f"1 {last['label']}" in index and "2 Prager Straße" in index
    assert "3 Goldener Reiter" in index and second["label"] not in text
    assert "gone.png" in log.text
    page = QImage(run("printmap", INPUT=layer, MAP=str(tmp_path / "map.png"))["MAP"])
    assert share_of(page.copy(2000, 0, 480, 3500), GREEN) > 0.01 > share_of(page, GREEN)
    layer.rollBack()


def test_printing_what_touristmap_wrote_gives_its_page(town, tmp_path):
    outputs = {"OUTPUT": TEMPORARY, "VIEWPOINTS": TEMPORARY, "MAP": str(tmp_path / "first.svg")}
    made = run("touristmap", INPUT=town, **FIELDS, **outputs)
    assert records(made["VIEWPOINTS"])[0]["n_users"] >= 3
    again = printed(tmp_path, made["OUTPUT"], VIEWPOINTS=made["VIEWPOINTS"], PHOTOS=town)
    assert again == words(made["MAP"])


def test_the_template_alone_draws_the_page_and_can_be_edited(town, tmp_path):
    icon = green_file(tmp_path / "own.png")
    source = save(layer_of(city(1, sights=8, people=80)[0]), tmp_path / "photos.gpkg")
    sights = point_layer([12.47, 12.49], [41.88, 41.9], name=["Hall", "Well"], icon=[icon, None])
    outputs = {"MAP": tmp_path / "map.png", "LAYOUT": tmp_path / "map.qpt"}
    qgis_process("printmap", INPUT=save(sights, tmp_path / "s.gpkg"), PHOTOS=source, **outputs)
    Path(icon).unlink()
    project = QgsProject()
    stranger = project.addMapLayer(town.clone())
    layout = loaded(outputs["LAYOUT"], project)
    assert stranger not in items(layout, QgsLayoutItemMap)[0].layersToRender()
    assert {"1 Hall", "Well"} <= {label.text() for label in items(layout, QgsLayoutItemLabel)}
    page, direct = (
        QgsLayoutExporter(layout).renderPageToImage(0, QSize(), 300),
        QImage(str(outputs["MAP"])),
    )
    for colour in GREEN, 0xF2E9D2, 0xB5382A:
        assert share_of(page, colour) == pytest.approx(share_of(direct, colour), rel=0.05)
        assert share_of(page, colour) > 0


def test_the_layout_opens_in_the_project_and_replaces_none():
    manager = QgsProject.instance().layoutManager()
    for _ in range(2):
        assert run_in_background("printmap", INPUT=released_layer(), OPEN_LAYOUT=True)[0]
    assert [layout.name() for layout in manager.layouts()] == ["Antwerp", "Antwerp 2"]
    manager.clear()


def test_extent_orientation_and_inset(tmp_path):
    template, extent = str(tmp_path / "map.qpt"), "4.405,4.425,51.19,51.22 [EPSG:4326]"
    given = {"EXTENT": extent, "ORIENTATION": "landscape", "LAYOUT": template}
    text = printed(
        tmp_path, released_layer(), **given, INSET_EXTENT="4.409,4.411,51.209,51.211 [EPSG:4326]"
    )
    assert "1 Spire" in text and "Old Hall" not in text and "Enlarged area" in text
    project = QgsProject()
    layout = loaded(template, project)
    assert layout.pageCollection().page(0).pageSize().width() == 297
    heights = sorted(item.extent().height() for item in items(layout, QgsLayoutItemMap))
    assert heights == pytest.approx([222, 3338], rel=0.02)


def test_no_word_on_the_page_is_beyond_the_users_reach(town, tmp_path):
    sights = point_layer(
        [12.47, 12.4701, 12.49],
        [41.88] * 3,
        name=["я"] * 3,
        n_users=[3] * 3,
        icon=[green_file(tmp_path / "own.png"), None, None],
    )
    wording = [cell for key in standard_wording() for cell in (key, "ж")]
    given = {"TITLE": "ш", "SUBTITLE": "щ", "WORDING": wording, "INSET": "always", "PHOTOS": town}
    assert set(re.findall(r"[^\W\d]", printed(tmp_path, sights, **given))) == set("яжшщ")


def test_viewpoints_are_drawn_over_a_base_map(town, tmp_path):
    views = point_layer([4.405], [51.205], group=["spire"])
    text = printed(tmp_path, released_layer(), VIEWPOINTS=views, BASE_LAYERS=[town])
    assert "Favourite viewpoint" in text and "Base map: points." in text


def test_named_places_spell_the_labels_and_the_layer_names_no_absent_font(town, tmp_path):
    first = records(run("tagclusters", INPUT=town, **FIELDS, OUTPUT=TEMPORARY)["OUTPUT"])[0]
    proper = f"{first['name'][:4].title()} {first['name'][4:].upper()}"
    places = point_layer([first["geometry"].x], [first["geometry"].y], "EPSG:3857", NAME=[proper])
    for name in "tagclusters", "touristmap":
        output = tmp_path / f"{name}.shp"
        run(name, INPUT=town, **FIELDS, PLACES=places, OUTPUT=str(output))
        assert records(output)[0]["label"] == proper
        layer = QgsVectorLayer(str(output))
        assert layer.attributeAlias(layer.fields().indexOf("n_users")) == "Photographers"
        assert layer.labeling().settings().format().fontFound()
        style = output.with_suffix(".qml").read_text(encoding="utf-8")
        named = re.findall('fontFamily="([^"]*)"', style)
        assert named and all(map(QgsFontUtils.fontFamilyOnSystem, named))


def test_letters_that_no_font_has_are_reported(tmp_path):
    log = Log()
    printed(tmp_path, released_layer(label=["Straße", "\U00016b00\U00016b01", None, None]), log)
    assert "No installed font" in log.text and "Straße" not in log.text


@pytest.mark.parametrize(
    ("changes", "given", "message"),
    [
        ({"rank": ["1", "top", "3", "4"]}, {}, "rank holds .*top"),
        ({"importance": [1.0, -1.0, 0.5, 0.5]}, {}, "importance holds"),
        ({}, {"EXTENT": "10,11,10,11 [EPSG:4326]"}, "None of the 4 landmarks"),
        ({}, {"EXTENT": "-90,90,-60,60 [EPSG:4326]"}, "too large"),
        ({}, {"INSET_EXTENT": "10,11,10,11 [EPSG:4326]"}, "INSET_EXTENT"),
        ({}, {"WORDING": ["legend", "Key"]}, "no phrase called 'legend'"),
        ({}, {"LAYOUT": "page.pdf"}, r"LAYOUT must end in \.qpt"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, changes, given, message):
    with pytest.raises(QgsProcessingException, match=message):
        printed(tmp_path, released_layer(**changes), **given)
    assert not list(tmp_path.iterdir())


def test_a_map_tip_needs_no_css_to_leave_out_a_picture_that_cannot_be_shown():
    columns = {"azimuth": [1.0] * 2, "orientation": [1, 1], "path": ["/a.jpg", "/a.heic"]}
    blank = dict.fromkeys(("taken", "setting", "note"), np.array([None] * 2))
    layer, tips = point_layer([1, 2], [1, 2], **columns, **blank), []
    photos_style(layer)
    for feature in layer.getFeatures():
        context = QgsExpressionContext()
        context.setFeature(feature)
        context.setFields(layer.fields())
        tips.append(QgsExpression.replaceExpressionText(layer.mapTipTemplate(), context))
    assert ["<img" in tip for tip in tips] == [True, False]
    assert "a.heic" in tips[1] and "[%" not in "".join(tips)
