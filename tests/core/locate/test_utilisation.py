"""Utilisation densities and home ranges, against what can be worked out on paper."""

import math

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.geodesy import Frame, area
from poi_density_plugin.core.job import SERIAL_JOB
from poi_density_plugin.core.locate.home_range import home_range
from poi_density_plugin.core.locate.result import Covariance, Location
from poi_density_plugin.core.locate.utilisation import fix_densities
from poi_density_plugin.core.surface.mosaic import mosaic
from simulation.bearing_layers import scatter
from tests.bearings import ORIGIN, degrees


def fix(place, east=0.0, north=0.0, both=0.0, status="located"):
    longitude, latitude = np.ravel(degrees(place))
    covariance, radius = Covariance(east, north, both), 2.45 * math.sqrt(max(east, north))
    return Location(status, longitude, latitude, radius=radius, covariance=covariance)


def summed(fixes):
    """The value of each cell, and its place."""
    raster = mosaic(fix_densities(fixes, SERIAL_JOB), Frame(*ORIGIN).project, SERIAL_JOB, True)
    values = np.zeros((raster.rows, raster.columns))
    for top, left, block in raster.windows():
        values[top : top + block.shape[0], left : left + block.shape[1]] = block
    row, column = (np.indices(values.shape) + 0.5) * raster.cell
    return values, raster.west + column + 1j * (raster.north - row)


def test_each_fix_has_the_same_mass_and_its_own_spread():
    wide = 6400.0, 3600.0, 2400.0
    values, at = summed([fix(-500, 100, 100), fix(-500, 100, 100), fix(500, *wide)])
    assert values.max() == 1
    east = at.real > 0
    assert values[east].sum() / values.sum() == pytest.approx(1 / 3, abs=1e-3)
    moments = np.cov([at.real[east], at.imag[east]], aweights=values[east])
    assert moments.ravel()[[0, 3, 1]] == pytest.approx(wide, rel=0.03)


def test_a_fix_that_could_be_anywhere_does_not_coarsen_the_rest():
    sharp = [fix(place, 100, 100) for place in (0, 100, 200)]
    assert summed([*sharp, fix(0, 1e10, 1e10, status="weak")])[0].shape == summed(sharp)[0].shape


@pytest.mark.parametrize("variance", [0.0, 900.0])
def test_the_range_of_one_spot_is_the_circle_of_its_kernel_and_error(variance):
    outlines = home_range([fix(0, variance, variance)] * 5, 40.0).outlines
    circles = [-2 * math.pi * math.log(left) * (40**2 + variance) for left in (0.05, 0.5)]
    assert [area(outline) for outline in outlines] == pytest.approx(circles, rel=0.02)


def test_ranges_hold_their_share_of_new_places():
    rng = np.random.default_rng(0)
    found = home_range([fix(place) for place in 200 * scatter(rng, 2000)])
    assert found.bandwidth == pytest.approx(200 * 2000 ** (-1 / 6), rel=0.03)
    later = shapely.points(*degrees(200 * scatter(rng, 4000)))
    held = [shapely.contains(outline, later).mean() for outline in found.outlines]
    assert held == pytest.approx([0.96, 0.525], abs=0.025)  # smoothing adds a little
