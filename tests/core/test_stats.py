"""The shared statistics against their definitions, written out slowly."""

import numpy as np
import pytest

from poi_density_plugin.core.arrays import connected_components
from poi_density_plugin.core.stats import (
    binomial_llr,
    group_medians,
    group_quantile,
    row_quantiles,
    shuffled,
    systematic_sample,
)


@pytest.fixture(params=range(5))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.mark.parametrize("share", [0.1, 0.5, 0.95])
def test_a_weighted_quantile_is_the_least_value_that_holds_its_share(rng, share):
    values, weight = rng.normal(size=(6, 30)), rng.exponential(size=(6, 30))
    expected = [
        min(value for value in row if own[row <= value].sum() >= share * own.sum())
        for row, own in zip(values, weight)
    ]
    assert row_quantiles(values, weight, np.array([share]))[:, 0].tolist() == expected
    group = np.repeat(np.arange(6), 30)
    assert group_quantile(values.ravel(), group, share, weight.ravel()).tolist() == expected


def test_group_medians_are_numpys(rng):
    values, group = rng.normal(size=200), rng.integers(7, size=200)
    values[::9] = np.nan
    expected = [np.nanmedian(values[group == code]) for code in range(7)]
    assert group_medians(values, group, 7) == pytest.approx(expected)


def test_a_systematic_sample_keeps_the_running_weight_within_half_a_step(rng):
    weight = rng.exponential(size=500)
    rows, kept = systematic_sample(weight, 40)
    gap = np.cumsum(np.bincount(rows, kept, len(weight)) - weight)
    assert len(rows) <= 40
    assert abs(gap).max() <= weight.sum() / 40 / 2 + 1e-9


def test_the_binomial_ratio_is_half_of_scipys_g_statistic(rng):
    from scipy.stats import chi2_contingency

    table = rng.integers(1, 50, (2, 2))
    sizes = table.sum(axis=1)
    shares = table[:, 0] / sizes
    g = chi2_contingency(table, correction=False, lambda_="log-likelihood")[0]
    assert binomial_llr(shares[0], sizes[0], shares[1], sizes[1]) == pytest.approx(g / 2)


def test_components_are_the_nodes_that_links_reach(rng):
    one, other = rng.integers(30, size=(2, 20))
    reach = np.eye(30)
    reach[one, other] = reach[other, one] = 1
    label = connected_components(one, other, 30)
    assert ((label[:, None] == label) == (np.linalg.matrix_power(reach, 30) > 0)).all()


def test_a_shuffle_depends_on_neither_the_rows_order_nor_their_last_bits():
    rng = np.random.default_rng(0)
    longitude, azimuth = rng.uniform(10, 10.01, 50_000), rng.integers(0, 360, 50_000)
    order, other = shuffled(longitude, azimuth), rng.permutation(50_000)
    assert abs(np.corrcoef(longitude[order], np.arange(50_000))[0, 1]) < 0.03
    again = other[shuffled(longitude[other], azimuth[other])]
    assert longitude[again] == pytest.approx(longitude[order], abs=2e-7)
    # So much moves about five rows into another step of the fine hash.
    moved = shuffled(longitude + 1e-11, azimuth)
    assert np.mean(moved == order) > 0.999
