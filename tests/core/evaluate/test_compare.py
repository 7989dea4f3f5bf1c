import re
from xml.dom import minidom

import numpy as np
import pytest
from scipy import stats

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.evaluate import tables
from poi_density_plugin.core.evaluate.compare import Contender, compare, read_contenders
from poi_density_plugin.core.evaluate.dataset import Dataset
from poi_density_plugin.core.evaluate.report.comparison import write_comparison
from poi_density_plugin.core.evaluate.trials import ALL, Design, Trials, parse_sizes
from poi_density_plugin.core.job import SERIAL_JOB
from poi_density_plugin.core.locate.run import locate
from poi_density_plugin.core.locate.settings import Settings

DESIGN = Design((5, 20, 100), 2)


@pytest.fixture(scope="module")
def comparison(buildings):
    methods = "sightline-density", "dbscan", "average"
    return compare(buildings, list(map(Contender, methods)), DESIGN)


def test_samples_follow_table_ii_whatever_the_row_order(buildings):
    def drawn(landmarks):
        trials = Trials.draw(landmarks, DESIGN, SERIAL_JOB)
        assert np.array(trials.bins()).tolist() == [[5, 20, ALL], [16, 12, 8]]
        return [sample.observations.row.tolist() for sample, _ in trials.rounds(SERIAL_JOB)]

    rounds, seen = drawn(buildings), buildings.observations
    assert [len(set(rows)) for rows in rounds] == [40, 40, 120, 120, len(seen)]
    assert rounds[0] != rounds[1]
    assert drawn(Dataset(seen.take(np.arange(len(seen))[::-1]), buildings.truth)) == rounds


def test_scores_are_those_of_running_the_method(buildings, comparison):
    distance, overlap = buildings.truth.score(locate(buildings.observations, "dbscan").locations)
    rows = tables.errors(comparison)
    whole = (rows["method"] == "dbscan") & (rows["photos"] == "all")
    assert tuple(rows["group"][whole]) == buildings.observations.group_names
    assert rows["distance_m"][whole] == pytest.approx(distance)
    assert rows["overlap"][whole] == pytest.approx(overlap)


def test_the_summary_is_table_v(comparison):
    density, dbscan, _ = comparison.scores.values()
    summary = {key: column[1] for key, column in tables.summary(comparison).items()}
    assert summary["inside_pct"] == 100 * np.mean((dbscan.distance == 0) & ~dbscan.failed)
    assert summary["sd_m"] == pytest.approx(stats.tstd(dbscan.distance))
    assert summary["r2_distance"] == pytest.approx(
        1 - sum(density.distance**2) / sum(dbscan.distance**2)
    )
    assert np.isnan(tables.summary(comparison)["overlap"][2])


def test_significance_agrees_with_scipy(comparison):
    density, dbscan, _ = comparison.scores.values()
    tests = tables.significance(comparison)
    assert tests["measure"].tolist() == ["distance", "distance", "overlap"]
    u, p = stats.mannwhitneyu(density.distance, dbscan.distance, False, method="asymptotic")
    assert [tests[key][0] for key in ("u", "p", "p_adjusted")] == pytest.approx(
        [u, p, min(1, 2 * p)]
    )
    assert tests["effect_r"][1] == pytest.approx(tests["z"][1] / 72**0.5)
    assert (tests["z"][1:] < 0).all()


def test_giving_up_is_scored_as_the_cameras_mean(buildings):
    hopeless = Contender("dbscan", Settings(cluster_minimum=99))
    failed, average = compare(buildings, [hopeless, Contender("average")], DESIGN).scores.values()
    assert failed.failed.all()
    assert failed.distance == pytest.approx(average.distance)
    assert not failed.overlap.any()


def test_the_report_stands_alone_and_keeps_names_as_text(comparison, tmp_path):
    write_comparison(tmp_path / "report.html", comparison)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;script&gt;A &amp; B" in page
    assert not re.search(r"<script|src=|href=|url\(|\bnan\b", page)
    charts = [minidom.parseString(svg) for svg in re.findall("<svg.*?</svg>", page)]
    lines = [len(chart.getElementsByTagName("polyline")) for chart in charts]
    assert [count for count in lines if count] == [3, 2]


def test_the_report_ranks_the_methods_and_maps_each_subject(buildings, tmp_path):
    worst_first = compare(buildings, [Contender("average"), Contender("adaptive")], DESIGN)
    write_comparison(tmp_path / "report.html", worst_first)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert re.findall("<tr><td>(.*?)</td>", page)[:2] == ["adaptive", "average"]
    maps = re.findall("<figure>.*?</figure>", page)
    assert len(maps) == len(buildings)
    assert all("<title>adaptive: " in each and "<title>average: " in each for each in maps)


def test_bad_settings_are_named():
    with pytest.raises(InputError, match="SAMPLE_SIZES"):
        parse_sizes("5, ten")
    with pytest.raises(InputError, match="no setting that dbscan uses"):
        read_contenders({"method": ["dbscan"], "threshold": [0.5]})
    with pytest.raises(InputError, match="more than one row"):
        read_contenders({"method": ["dbscan"] * 2, "cluster_radius": [5, 6]})
