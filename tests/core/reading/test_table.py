import logging
import math
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.reading.table import ReadOptions, Table, read_table

SEATTLE = -122.33, 47.61  # declination about 15.5° east in 2020


def table(azimuth, place=(13.7, 51.0), **columns):
    """Rows about 70 m apart."""
    steps = np.arange(len(azimuth)) / 1000
    return Table(place[0] + steps, np.full(len(azimuth), place[1]), azimuth, **columns)


def outcome(given, **options):
    """Each row's azimuth, or the reason why it was rejected."""
    reading = read_table(given, ReadOptions(**options))
    result = dict(zip(reading.rejected_rows.tolist(), reading.reasons))
    result.update(zip(reading.observations.row.tolist(), reading.observations.azimuth.tolist()))
    return [result[row] for row in range(len(given.longitude))]


def test_azimuths_are_brought_to_one_turn():
    values = np.array([0, 360, -45, 405, -360, 720, -1e-20])
    assert outcome(table(values)) == [0, 0, 315, 45, 0, 0, 0]
    assert values[1] == 360  # the caller's array is left alone


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        *((blank, "missing") for blank in (None, "", " ", "NaN", "n/a", math.nan, "#N/A")),
        *((junk, "unreadable") for junk in (math.inf, "inf", "left", True, [1])),
        *((code, "unknown") for code in (-9999, -999999, 9999, "-9999", -1, "-1,0")),
        *((wild, "outside") for wild in (721, -361, 999, 1e300, date(2020, 1, 1))),
    ],
)
def test_bad_azimuths_never_point_north(value, reason):
    kept, rejected = outcome(table([200, value]))
    assert kept == 200 and reason in rejected


def test_minus_one_is_a_direction_in_a_signed_column():
    assert outcome(table([-170, 20, -1])) == [190, 20, 359]
    assert "unknown" in outcome(table([20, -9999, -1]))[2]


def test_radians_are_named_and_a_unit_settles_it():
    radians = np.linspace(0, 2 * np.pi, 36, endpoint=False)
    for values in (radians, radians - np.pi, np.r_[radians, -9999, 999]):
        with pytest.raises(InputError, match="radians"):
            read_table(table(values))
    assert outcome(table(radians), unit="radians") == pytest.approx(np.arange(0, 360, 10))
    assert outcome(table(radians), unit="degrees") == pytest.approx(radians)
    assert outcome(table([1, 2, 3])) == [1, 2, 3]


def test_gon_and_mil(caplog):
    assert outcome(table([100, "NE", "10°"]), unit="gon") == [90, 45, 10]
    assert outcome(table([1600, 9999]), unit="mil") == [90, "azimuth is a code for unknown"]
    with pytest.raises(InputError, match="mils"):
        read_table(table(np.arange(0, 6400, 100)))
    read_table(table(np.arange(0, 400, 10)))
    assert "gon" in caplog.text


def test_a_device_that_always_writes_zero_is_rejected_and_other_constants_are_kept(caplog):
    users = ["blind"] * 8 + ["road"] * 8 + ["sighted"] * 8 + ["few"] * 2
    result = outcome(table([0] * 8 + [90] * 8 + [0] * 7 + [5] + [0] * 2, user=users))
    assert all("placeholder" in reason for reason in result[:8])
    assert result[8:] == [90] * 8 + [0] * 7 + [5, 0, 0]
    assert "constant (such as 90°)" in caplog.text


def test_zeros_from_one_place_or_in_words_are_real():
    assert outcome(Table([5] * 9, [50] * 9, [0] * 9, user=["tower"] * 9)) == [0] * 9
    assert outcome(table(["N"] * 9, user=["walker"] * 9)) == [0] * 9


def test_many_zeros_without_a_photographer_field_are_mentioned(caplog):
    assert outcome(table([0] * 30 + list(range(10, 310, 10))))[0] == 0
    assert "exactly 0" in caplog.text


def test_rows_without_a_photographer_are_separate_people():
    for users in (["a", None, "a ", None, "", "n/a"], np.array([1, np.nan, 1, np.nan, np.nan, 2])):
        user = read_table(table([10] * 6, user=users)).observations.user
        assert user[0] == user[2] and len(set(user)) == 5


def test_only_magnetic_rows_are_corrected():
    norths = ["T", "M", "true", "Magnetic", "", None, "Magnetic North", "?!"]
    given = table(np.arange(8) + 10, SEATTLE, north=norths, time=["2020-01-01"] * 8)
    *angles, unreadable = outcome(given)
    turned = np.array([0, 1, 0, 1, 0, 0, 1])
    assert angles == pytest.approx(np.arange(7) + 10 + 15.5 * turned, abs=0.15)
    assert "north reference" in unreadable
    assert outcome(given, north="magnetic", declination=-2)[:6] == [10, 9, 12, 11, 12, 13]


def test_magnetic_bearings_need_a_date_or_a_declination():
    for time in (None, [None, "soon"], [43698, 43699]):
        with pytest.raises(InputError, match=r"dates, or give a fixed declination"):
            read_table(table([10, 20], time=time), ReadOptions(north="magnetic"))
    assert (
        "without a date" in outcome(table([10, 20], time=["2020-01-01", ""]), north="magnetic")[1]
    )


def test_grid_bearings():
    assert outcome(table([5, 20], grid_north=[-8.5, 1]), north="grid") == [356.5, 21]
    with pytest.raises(InputError, match="projected"):
        read_table(table([5]), ReadOptions(north="grid"))


def test_correcting_twice_is_refused():
    names = {"azimuth": "azimuth", "north": "north_ref_raw"}
    given = table([10], north=["M"], field_names=names)
    with pytest.raises(InputError, match="twice"):
        read_table(given)
    raw = replace(given, field_names={**names, "azimuth": "azimuth_raw"})
    assert outcome(raw, declination=3) == [13]


def test_positions():
    given = Table([5, None, 0, 5, math.inf, 0, 350, 6], [50, None, 0, 95, 1, 50, 50, 7], range(8))
    reading = read_table(given)
    assert reading.observations.longitude.tolist() == [5, 0, -10, 6]
    assert [reason.split()[1] for reason in reading.reasons] == [
        "position",
        "is",
        "impossible",
        "impossible",
    ]


@pytest.mark.parametrize(
    ("longitude", "latitude", "cause"),
    [
        ([35.6] * 3, [139.7] * 3, "look swapped"),
        ([40] * 50, [-85] * 38 + [-95] * 12, "look swapped"),
        ([411_000] * 3, [5_656_000] * 3, "CRS is wrong"),
    ],
)
def test_a_layer_of_impossible_positions_names_the_cause(longitude, latitude, cause):
    with pytest.raises(InputError, match=cause):
        read_table(Table(longitude, latitude, np.arange(len(longitude)) * 7))


def test_nothing_left_gives_the_counts():
    with pytest.raises(InputError, match="empty"):
        read_table(table([]))
    with pytest.raises(InputError, match="azimuth missing: 2; azimuth is a code for unknown: 1"):
        read_table(table([None, -9999, ""]))


def test_group_names_are_ordered_text_whatever_the_row_order():
    groups = ["<b>", 10, None, 7.0, "../é'", "東京", "7", "2"]
    for values in (groups, groups[::-1]):
        observations = read_table(table([None, *range(10, 17)], group=values)).observations
        assert observations.group_names == ("2", "7", "10", "../é'", "<b>", "東京", None)
    for values in (np.array([10, -3, 10]), np.array([10.0, -3, 10]), np.array([10, -3, 10], "i1")):
        observations = read_table(table([10, 20, 30], group=values)).observations
        assert (observations.group_names, observations.group.tolist()) == (("-3", "10"), [1, 0, 1])


def test_doubts_about_groups_and_times_are_logged(caplog):
    caplog.set_level(logging.INFO)
    read_table(table([10, 20], group=["Café", "cafe\u0301"], time=[43840, 43841]))
    for words in ("differ only in case", "day numbers", "from 1970-01-01T12:10:40"):
        assert words in caplog.text


def test_blank_rows_make_no_group():
    given = Table([5, None], [50, None], [10, None], group=["a", None])
    assert read_table(given).observations.group_names == ("a",)


def test_weights():
    reading = read_table(table([10, 20, 30, 40, 50], weight=["1,5", 0, -1, None, "x"]))
    assert reading.observations.weight.tolist() == [1.5, 0]
    assert reading.reasons.tolist() == ["weight negative", "weight missing", "weight unreadable"]
    with pytest.raises(InputError, match="zero"):
        read_table(table([10], weight=[0]))


def test_measures_read_units_and_report_what_they_cannot(caplog):
    values = ["±5 m", "1,5 km", 7, "1 200", -1, "far", None]
    distance = read_table(table(range(10, 17), distance=values)).observations.distance
    assert distance.tolist() == pytest.approx([5, 1500, 7, 1200, *[math.nan] * 3], nan_ok=True)
    assert "2 values counted as unknown" in caplog.text


def test_a_comma_that_may_mark_thousands_is_not_guessed():
    with pytest.raises(InputError, match='"1,200"'):
        read_table(table([10, 20], distance=["1,200", "850"]))
    for other, expected in (("8,5", 1.2), ("8.5", 1200), ("0,125", 1.2)):
        assert (
            read_table(table([10, 20], distance=["1,200", other])).observations.distance[0]
            == expected
        )


def test_what_a_row_needs_depends_on_the_algorithm(caplog):
    caplog.set_level(logging.INFO)
    given = table([10, None, 30], time=["2020-01-01", "2020-01-02", "soon"], tags=["a", "b", "#A"])
    observations = read_table(given, ReadOptions(needs_azimuth=False)).observations
    assert np.isnan(observations.azimuth).tolist() == [False, True, False]
    assert observations.tags.keys == ("a", "b")
    assert outcome(given, needs_time=True) == [10, "azimuth missing", "time unreadable"]
    assert '"soon"' in caplog.text


@pytest.mark.parametrize("options", [{"north": "up"}, {"unit": "turns"}, {"declination": math.nan}])
def test_bad_options(options):
    with pytest.raises(InputError, match=f"(?i){next(iter(options))} must be"):
        ReadOptions(**options)


def test_every_row_of_any_table_is_used_or_rejected_once():
    random = np.random.default_rng(0)
    cells = [None, "", "x", "NE", "12,5", -1, 0, 7, 200.5, 1e308, math.inf, math.nan, True, [1]]
    cells += [date(2020, 1, 1), "2020-01-01", "M", "T", b"\xff", {}]
    names = ("azimuth", "group", "user", "weight", "time", "fov", "distance", "north")
    for _ in range(300):
        columns = {name: [cells[i] for i in random.integers(len(cells), size=12)] for name in names}
        for name, value in (("azimuth", 90), ("weight", 1), ("north", "T")):
            columns[name][0] = value
        reading = read_table(table(**columns), ReadOptions(declination=1))
        observations = reading.observations
        assert sorted([*observations.row, *reading.rejected_rows]) == list(range(12))
        assert ((observations.azimuth >= 0) & (observations.azimuth < 360)).all()
        assert np.isfinite(observations.weight).all() and not np.isinf(observations.time).any()


def test_a_lone_value_far_past_a_turn_is_a_slip(caplog):
    assert outcome(table([45, 315, 565])) == [45, 315, "azimuth far above 360°, unlike the others"]
    assert '"565": left out' in caplog.text
    # A declination added by hand, and sums of two directions.
    assert outcome(table([45, 315, 372])) == [45, 315, 12]
    assert '"372": kept' in caplog.text
    assert outcome(table([45, 315, 565, 440, 700])) == [45, 315, 205, 80, 340]


def test_a_heading_turns_relative_bearings():
    given = table([90, -30, 0, 10], heading=[350, "N", 0, None])
    assert outcome(given) == [80, 330, 0, "heading missing"]
    assert outcome(table([0] * 6, heading=range(0, 60, 10))) == list(range(0, 60, 10))
