"""The numerical parts of the adaptive method, against answers that can be worked out on paper."""

import numpy as np
import pytest

from poi_density_plugin.core.bearings.rounding import rounding_variance
from poi_density_plugin.core.job import SERIAL_JOB
from poi_density_plugin.core.locate.adaptive.cells import COARSE, FINE, Cells, Spiral
from poi_density_plugin.core.locate.adaptive.error_models import ErrorModel
from poi_density_plugin.core.locate.adaptive.fit import fit, fit_in_parts
from poi_density_plugin.core.locate.adaptive.layer import learn
from poi_density_plugin.core.locate.adaptive.likelihood import log_likelihood
from poi_density_plugin.core.locate.adaptive.mesh import Mesh
from poi_density_plugin.core.locate.adaptive.newton import Residuals
from poi_density_plugin.core.locate.adaptive.search import Ground, Quadrature
from poi_density_plugin.core.locate.adaptive.standpoints import Features
from poi_density_plugin.core.locate.settings import Settings
from poi_density_plugin.core.symmetric import Symmetric
from tests.bearings import aimed, layer, ring


def batch_of(seen):
    model, ((batch, _),), _ = learn(seen, Settings(), SERIAL_JOB)
    return batch, model.learned.grid


def normal_mesh(deviations):
    spiral = Spiral(np.zeros((1, 1), complex), 1.0, 1.0, 3.0, 2000)
    cells = spiral.cells(spiral.points(), spiral.density(spiral.points()))

    def mass(cells):
        squared = ((cells.x - 1) / deviations[0]) ** 2 + (cells.y / deviations[1]) ** 2
        return (values := np.exp(-squared / 2) * cells.area + 1e-30) / values.sum()

    mesh = Mesh.over(cells, mass(cells), np.array([1000.0]), 32)
    return mesh, mass(mesh.cells).reshape(1, 32, 32)


def test_a_spiral_integrates_a_normal_density():
    spiral = Spiral(np.array([[2 + 1j]]), 3.0, 0.5, 2.0, 400)
    cells = spiral.cells(spiral.points(), spiral.density(spiral.points()))
    assert (np.exp(-(abs(cells.centre - 2) ** 2) / 2) * cells.area).sum() == pytest.approx(
        2 * np.pi, rel=0.02
    )


def test_a_mesh_finds_the_middle_and_the_deviations_and_adds_variances():
    mesh, mass = normal_mesh([2, 0.5])
    assert mesh.median(mass)[0] == pytest.approx(1, abs=0.02)
    assert mesh.deviations(mass)[1][0] == pytest.approx([2, 0.5], rel=0.03)
    wider, spread = mesh.convolved(mass, np.array([[5.0, 6.0]]))
    offsets = wider.centres[0] - [[1], [0]]
    margins = np.array([spread[0].sum(axis=0), spread[0].sum(axis=1)])
    assert np.sqrt((margins * offsets**2).sum(axis=1)) == pytest.approx([3, 2.5], rel=0.05)


def test_symmetric_matrices_agree_with_numpy():
    rng = np.random.default_rng(0)
    vectors, weight = rng.normal(size=(5, 2)), rng.random(5)
    matrix = Symmetric.moment((vectors @ [1, 1j])[None], weight)
    inverse = np.linalg.inv(weight * vectors.T @ vectors)
    assert matrix.inverse().variances()[0] == pytest.approx(np.diag(inverse))
    assert matrix.inverse().times(np.array([2 + 3j]))[0] == pytest.approx(
        inverse @ [2, 3] @ [1, 1j]
    )


@pytest.mark.parametrize("is_light", [False, True])
def test_the_score_is_the_gradient_of_the_likelihood_on_the_grid(is_light):
    rng = np.random.default_rng(1)
    batch = batch_of(aimed(ring(rng, 12), 0, rng.normal(0, 6, 12)))[0]
    model = ErrorModel(*np.array([[0.08], [0], [0.2], [is_light], [False], [0.3]]))
    point, step = batch.point(13.74, 51.05) + 0.05, 2e-3
    cells = Cells.of(point[:, None] + step * np.array([1, -1, 1j, -1j]), 1e-9, 1e-9)
    logs = log_likelihood(batch, cells, np.ones((1, 4), "f4"), model)[0, 0]
    residuals = Residuals(batch, point, model)
    score = (residuals.precision * residuals.angle * residuals.gradient).sum()
    assert score == pytest.approx(logs @ [1, -1, 1j, -1j] / (2 * step), rel=0.02)


@pytest.mark.parametrize(("count", "error"), [(3, 5), (6, 1), (20, 12)])
@pytest.mark.parametrize("resolution", [COARSE, FINE])
def test_the_evidence_agrees_with_a_dense_integral(count, error, resolution):
    rng = np.random.default_rng(count)
    batch, grid = batch_of(aimed(ring(rng, count), 0, rng.normal(0, error, count)))
    rough = Quadrature.of(batch, grid, resolution)
    best = rough.evidence[0, :, 1].argmax()
    spiral = Spiral(batch.point(13.74, 51.05)[:, None], 0.05, 0.05, 3.0, 40_000)
    cells = spiral.cells(spiral.points(), spiral.density(spiral.points()))
    features = Features.of(batch, cells)
    prior = features.log_masses(batch, cells)[0, 1] - Ground.of(batch, resolution).log_total[0, 1]
    logs = log_likelihood(batch, cells, np.exp(features.log_distance), grid.models.pick([best]))
    assert np.exp(prior).sum() == pytest.approx(1, abs=0.05)
    noise = rough.evidence[0, grid.models.stray == 1, 1]
    assert np.log(rough.evidence[0, best, 1] / noise) == pytest.approx(
        np.logaddexp.reduce(batch.power * logs[0, 0] + prior), abs=0.25
    )


@pytest.mark.parametrize(
    ("azimuths", "step"),
    [
        ([12.31, 200.77, 95.5], 0),
        ([45, 315], 1),
        ([40] * 9, 1),
        ([5, 100, 215, 355, 20, 70], 5),
        ([350, 12.5, 12.5, 35], 22.5),
    ],
)
def test_a_step_is_believed_only_where_the_bearings_show_it(azimuths, step):
    variance = rounding_variance(np.array(azimuths, float), np.zeros(len(azimuths), int))
    assert np.degrees(np.sqrt(12 * variance[0])) == pytest.approx(step)


def test_few_cells_give_a_narrow_posterior_as_many_do_and_two_lines_get_many():
    rng = np.random.default_rng(3)
    fixes = [aimed(ring(rng, count), 0, rng.normal(0, 2, count)) for count in [5] * 60]
    fixes += [aimed([-150, 150], 500j, rng.normal(0, 2, 2)) for _ in range(20)]
    model, groups, _ = learn(layer(fixes), Settings(), SERIAL_JOB)
    pairs, fives = (next(batch for batch, _ in groups if batch.size == size) for size in (2, 5))
    ((_, fitted),) = fit_in_parts(model.learned, pairs)
    assert fitted.mass.shape[1] == FINE.side
    which, few = fit_in_parts(model.learned, fives)[0]
    assert few.mass.shape[1] == COARSE.side
    assert len(which) > 0.8 * len(fives) > 30
    many = fit(model.learned, fives.take(which))
    ours, theirs = (np.hypot(*each.mesh.deviations(each.mass)[1].T) for each in (few, many))
    assert np.median(ours / theirs) == pytest.approx(1, abs=0.06)
    gap = few.estimate * few.batch.axis - many.estimate * many.batch.axis
    assert np.median(abs(gap) / (theirs * few.batch.scale)) < 0.05
