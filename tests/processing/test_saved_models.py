"""Models that users saved with a release must stay valid."""

import pytest
from qgis.core import QgsApplication, QgsProcessingParameterDefinition

#: The parameters that every model saved with 0.1.0 has, since they were mandatory.
RELEASED = {
    "compare": "INPUT TRUTH METHODS REPEATS SEED "
    "SEARCH_RADIUS MIN_USERS NORTH AZIMUTH_UNIT USER_CAP",
    "discover": "INPUT METHOD NORTH AZIMUTH_UNIT CUTOFF",
    "downloadphotos": "SOURCE MAXIMUM DIRECTIONS PER_LANDMARK",
    "events": "INPUT TIME_FIELD NORTH AZIMUTH_UNIT",
    "icons": "INPUT PATH_FIELD VIEW MAX_PHOTOS SIZE KEEP_STEPS",
    "importphotos": "FOLDER RECURSIVE",
    "locate": "INPUT METHOD NORTH AZIMUTH_UNIT USER_CAP",
    "matchbuildings": "INPUT BUILDINGS OCCLUSION CANDIDATES NORTH AZIMUTH_UNIT USER_CAP",
    "simulate": "INPUT COUNT MODEL SEED",
    "tagclusters": "INPUT TAGS_FIELD MIN_USERS NORTH AZIMUTH_UNIT",
    "touristmap": "INPUT TAGS_FIELD PAPER MAX_LANDMARKS MAX_PHOTOS MIN_USERS NORTH AZIMUTH_UNIT",
    "tune": "INPUT TRUTH METHODS SCALE REPEATS SEED "
    "SEARCH_RADIUS MIN_USERS NORTH AZIMUTH_UNIT USER_CAP",
}


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_algorithm_gains_no_mandatory_parameter(name):
    """QGIS 3.22 refuses a model that lacks one, even if it has a default."""
    algorithm = QgsApplication.processingRegistry().algorithmById(f"poidensity:{name}")
    optional = QgsProcessingParameterDefinition.Flag.FlagOptional
    flags = {each.name(): each.flags() for each in algorithm.parameterDefinitions()}
    mandatory = {each for each in flags if not flags[each] & optional}
    assert mandatory <= set(RELEASED[name].split()) <= flags.keys()
