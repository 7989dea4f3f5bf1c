import pytest
from qgis.core import QgsApplication, QgsProject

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
