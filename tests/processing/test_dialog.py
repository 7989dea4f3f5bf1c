import pytest
from qgis.core import QgsApplication, QgsProject

from poi_density_plugin.processing.provider import ALGORITHMS
from tests.processing.driving import point_layer


@pytest.mark.parametrize("name", ["azimuth", "Direction", "BEARING", "heading"])
def test_the_dialog_preselects_an_obvious_azimuth_field(name):
    project = QgsProject.instance()
    plain = project.addMapLayer(point_layer([13], [51], height=[1.0]))
    obvious = project.addMapLayer(point_layer([13], [51], height=[1.0], **{name: [90.0]}))
    algorithm = QgsApplication.processingRegistry().createAlgorithmById("poidensity:locate")
    dialog = algorithm.createCustomParametersWidget(None)
    panel, chosen = dialog.mainWidget(), []
    for layer in (plain, obvious):
        panel.wrappers["INPUT"].setParameterValue(layer.id(), panel.processing_context)
        chosen.append(panel.wrappers["AZIMUTH_FIELD"].parameterValue() or None)
    dialog.close()
    project.clear()
    assert chosen == [None, name]


def choices(name, *layers):
    """What the dialog starts with for the first layer, and the fields that it offers."""
    project = QgsProject.instance()
    project.addMapLayers(layers)
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"poidensity:{name}")
    dialog = algorithm.createCustomParametersWidget(None)
    panel = dialog.mainWidget()
    panel.wrappers["INPUT"].setParameterValue(layers[0].id(), panel.processing_context)
    fields = {key: each for key, each in panel.wrappers.items() if key.endswith("_FIELD")}
    chosen = {key: each.parameterValue() for key, each in fields.items() if each.parameterValue()}
    boxes = {key: each.wrappedWidget() for key, each in fields.items() if key == "TAGS_FIELD"}
    offered = [box.itemText(i) for box in boxes.values() for i in range(box.count())]
    sources = {
        key: panel.wrappers[key].parameterValue()
        for key in ("VIEWPOINTS", "PHOTOS")
        if name == "printmap"
    }
    dialog.close()
    project.clear()
    return chosen, offered, sources


def test_fields_are_chosen_by_name_and_offered_by_type():
    def photos():
        texts = {name: ["a"] for name in ("Tags", "owner", "taken", "subject", "path")}
        return point_layer([13], [51], fid=[1], fov=[60.0], **texts)

    common = {"USER_FIELD": "owner", "TIME_FIELD": "taken"}
    assert choices("locate", photos())[0] == {
        **common,
        "GROUP_FIELD": "subject",
        "FOV_FIELD": "fov",
    }
    chosen, offered, _ = choices("touristmap", photos())
    assert chosen == {**common, "TAGS_FIELD": "Tags", "PATH_FIELD": "path"}
    assert offered == ["", "Tags", "owner", "taken", "subject", "path"]


@pytest.mark.parametrize("name", ["locate", "touristmap", "tagclusters", "events", "icons"])
def test_without_a_telling_name_fields_stay_blank(name):
    assert choices(name, point_layer([13], [51], fid=[1], remark=["a"], time=["06:12"]))[0] == {}


def test_printing_starts_with_the_projects_viewpoints_and_photos():
    sights = point_layer([13], [51], group=["a"], label=["A"], rank=[1], tags=["a"])
    viewpoints = point_layer([13], [51], group=["a"], rank=[1], range_m=[9.0])
    photos = point_layer([13], [51], tags=["a"], user=["b"])
    expected = {"VIEWPOINTS": viewpoints.id(), "PHOTOS": photos.id()}
    chosen, _, sources = choices("printmap", sights, viewpoints, photos)
    assert (chosen, sources) == ({"USER_FIELD": "user"}, expected)


def test_every_dialog_opens():
    for algorithm in ALGORITHMS:
        made = QgsApplication.processingRegistry().createAlgorithmById(
            f"poidensity:{algorithm.NAME}"
        )
        assert made.createCustomParametersWidget(None).close()
