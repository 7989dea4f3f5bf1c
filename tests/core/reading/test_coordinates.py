import math

import pytest

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.job import DEFAULT_JOB
from poi_density_plugin.core.reading.columns import as_column
from poi_density_plugin.core.reading.coordinates import read_coordinates


def read(x, y, in_degrees=False):
    columns = read_coordinates(as_column([x]), as_column([y]), in_degrees, "x, y", DEFAULT_JOB)
    return tuple(column[0] for column in columns)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ("746917,5", "4391247"),
        ("746.917,5", "4.391.247"),
        ("746,917.5", "4,391,247"),
        ("746 917,5", "4 391 247"),
        ("７４６９１７．５", "４３９１２４７"),
        (746917.5, "4391247,0"),
    ],
)
def test_metres(x, y):
    assert read(x, y) == (746917.5, 4391247)


def test_the_northing_shows_what_the_easting_s_mark_is():
    assert read("746,917", "4,391,247") == read("746.917", "4.391.247") == (746917, 4391247)
    assert read("746,917", "4391,25") == (746.917, 4391.25)
    with pytest.raises(InputError, match="decimals or thousands"):
        read("746,917", "391,247")


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ("-53,125", "48,500"),
        ("53.125 W", "48.5N"),
        ("W 53° 07.5'", "N 48° 30'"),
        ("53°07'30\"W", "48°30'00\"N"),
        ("-53d07m30s", "48 30 00"),
    ],
)
def test_degrees(x, y):
    assert read(x, y, in_degrees=True) == (-53.125, 48.5)


def test_blank_and_unreadable_differ():
    for in_degrees in (True, False):
        blank, unreadable = read("n/a", "by the gate", in_degrees)
        assert math.isnan(blank) and math.isinf(unreadable)
