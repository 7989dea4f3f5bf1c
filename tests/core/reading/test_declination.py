from datetime import datetime

import numpy as np
import ppigrf
import pytest

from poi_density_plugin.core.reading.dates import unix_seconds
from poi_density_plugin.core.reading.declination import declination


def at(year):
    return unix_seconds(datetime(year, 7, 1))


@pytest.mark.parametrize("year", [1900, 1987, 2024, 2029])
def test_interpolation_matches_the_model_everywhere(year):
    random = np.random.default_rng(year)
    longitude = np.r_[random.uniform(-180, 180, 400), -180, 180, 0, 20]
    latitude = np.r_[random.uniform(-90, 90, 400), 0, 0, 89.9, -89.9]
    east, north, _ = (part[0] for part in ppigrf.igrf(longitude, latitude, 0, datetime(year, 7, 1)))
    ours = declination(longitude, latitude, np.full(len(longitude), at(year)))
    error = (ours - np.degrees(np.arctan2(east, north)) + 180) % 360 - 180
    compass_works = np.hypot(east, north) > 2_000  # nanotesla
    assert np.abs(error[compass_works]).max() < 0.02


def test_each_row_has_its_own_date_and_odd_dates_are_reported(caplog, capsys):
    times = np.array([at(1850), at(1900), at(1980), at(2029), at(2033), at(2900), np.nan])
    london = declination(np.zeros(7), np.full(7, 51.5), times)
    assert london[:2] == pytest.approx([-16.5, -16.5], abs=0.1) and london[1] < london[2] < 0
    assert london[3] < london[4] < london[5] < 5 and np.isnan(london[6])
    assert "3 bearings dated outside" in caplog.text
    assert capsys.readouterr().out == ""  # printing would break qgis_process --json
