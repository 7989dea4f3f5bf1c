import numpy as np
import pytest

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.fieldsheet.prepare import prepare
from poi_density_plugin.core.fieldsheet.sheet import Places, Sheet, StationList
from poi_density_plugin.core.geodesy import GEOD
from poi_density_plugin.core.reading.columns import as_column
from poi_density_plugin.core.reading.table import ReadOptions

NAN = float("nan")
LONGITUDE, LATITUDE = np.array([10.0, 10.02, 10.01]), np.array([50.0, 50.0, 50.015])
STATIONS = StationList(as_column(["Ridge", 6, "Mast"]), Places(LONGITUDE, LATITUDE))


def sheet(columns, azimuths=("b",), **roles):
    """Without stations or places, each row is somewhere else."""
    columns = {name: as_column(list(values)) for name, values in columns.items()}
    steps = np.arange(len(columns[azimuths[0]])) / 1000
    if "stations" not in roles:
        roles.setdefault("places", [Places(10 + steps, 50 + steps)])
    return Sheet(columns, azimuths, **roles)


def outcome(prepared, column=None):
    """Each bearing's azimuth or its value in `column`, or the reason why it was rejected."""
    reading = prepared.reading
    kept = reading.observations.row
    values = reading.observations.azimuth if column is None else getattr(prepared, column)[kept]
    result = dict(zip([*reading.rejected_rows, *kept], [*reading.reasons, *values]))
    return [result[index] for index in range(len(prepared.row))]


def season(random, fixes, sigma=3.0, centre=(10.01, 50.005)):
    """A row per fix from the three stations, in whole degrees."""
    source = random.normal(centre, 0.0015, (fixes, 2))
    columns = {}
    for slot, name in enumerate(STATIONS.names):
        at = np.full(fixes, LONGITUDE[slot]), np.full(fixes, LATITUDE[slot])
        azimuth = GEOD.inv(*at, *source.T)[0] + random.normal(0, sigma, fixes)
        columns |= {f"s{slot}": [name] * fixes, f"b{slot}": np.round(azimuth) % 360}
    return columns


def wide(columns, **roles):
    return sheet(columns, ("b0", "b1", "b2"), stations=("s0", "s1", "s2"), **roles)


def test_a_row_per_fix_and_a_row_per_bearing_agree():
    columns = season(np.random.default_rng(0), 20)
    long = {
        role: [columns[f"{role}{slot}"][row] for row in range(20) for slot in range(3)]
        for role in "sb"
    } | {"n": np.repeat(np.arange(1, 21), 3)}
    first = prepare(wide(columns), STATIONS)
    second = prepare(sheet(long, stations=["s"], fixes=["n"]), STATIONS)
    for column in (None, "fix", "user", "longitude", "latitude"):
        assert outcome(first, column) == outcome(second, column)
    assert outcome(first) == long["b"]


def test_spare_slots_and_blank_rows_are_no_bearings_but_a_silent_row_is_rejected():
    columns = {
        "s0": ["Ridge", None, None],
        "b0": [10, None, None],
        "s1": ["Mast", "", None],
        "b1": ["", "", None],
        "s2": [None] * 3,
        "b2": [None] * 3,
        "animal": ["fox", None, "fox"],
    }
    prepared = prepare(wide(columns, individual="animal"), STATIONS)
    assert outcome(prepared) == [10, "azimuth missing", "azimuth missing"]
    assert (prepared.row.tolist(), prepared.field.tolist()) == ([0, 0, 2], ["b0", "b1", "b0"])


def test_stations_are_found_however_they_are_spelled_or_rejected_by_name(caplog):
    names = [" ridge.", "06", 6.0, "Msat", None]
    prepared = prepare(sheet({"b": range(1, 6), "s": names}, stations=["s"]), STATIONS)
    assert outcome(prepared, "user") == [
        "Ridge",
        "6",
        "6",
        'station "Msat" not found',
        "no position",
    ]
    assert prepared.longitude[:3].tolist() == [10, 10.02, 10.02]
    assert '"Msat"' in caplog.text
    with pytest.raises(InputError, match=r'not found: "T1".*names are "Ridge", "6", "Mast"'):
        prepare(sheet({"b": [1], "s": ["T1"]}, stations=["s"]), STATIONS)


def test_stations_that_cannot_be_told_apart():
    given = sheet({"b": [1, 2], "s": ["Ab", "ab"]}, stations=["s"])
    cased = StationList(as_column(["Ab", "AB", "c"]), STATIONS.places)
    assert outcome(prepare(given, cased)) == [1, 'station "ab" not found']
    with pytest.raises(InputError, match='"Ab" is listed twice'):
        prepare(given, StationList(as_column(["Ab", "Ab", "c"]), STATIONS.places))


def test_a_mixture_of_stations_and_coordinates(caplog):
    own = Places(np.array([NAN, 11, 12, 13, np.inf, 0]), np.array([NAN, 50, 50, 50, 50, 0]))
    columns = {"b": range(1, 7), "s": ["Mast", None, "truck", "Mast", "Mast", "Mast"]}
    found = outcome(prepare(sheet(columns, stations=["s"], places=[own]), STATIONS), "longitude")
    assert found == [10.01, 11, 12, 13, "coordinates unreadable, or impossible in the CRS", 10.01]
    assert 'from the station that is named: "Mast"' in caplog.text


def test_one_position_in_a_row_serves_only_the_bearing_without_a_station():
    columns = {"s0": ["Ridge"], "s1": ["Msat"], "s2": [""], "b0": [1], "b1": [2], "b2": [3]}
    given = wide(columns, places=[Places(np.array([11.0]), np.array([50.0]))])
    assert outcome(prepare(given, STATIONS), "longitude") == [10, 'station "Msat" not found', 11]
    with pytest.raises(InputError, match="one for each bearing field"):
        sheet(columns, ("b0", "b1", "b2"), stations=("s0", "s1"))


def test_codes_for_no_bearing():
    prepared = prepare(sheet({"b": ["000", "ns", 360, "N", 99]}), no_data=["0", " NS", "99"])
    code = "azimuth is the code for no bearing"
    assert outcome(prepared) == [code, code, 0, 0, code]


@pytest.mark.parametrize("seed", range(10))
def test_zeros_that_the_other_bearings_contradict_are_left_out(seed, caplog):
    random = np.random.default_rng(seed)
    columns = season(random, 40)
    columns["b1"][random.choice(40, 4, replace=False)] = 0
    reading = prepare(wide(columns), STATIONS).reading
    assert reading.rejected_rows.tolist() == (3 * np.flatnonzero(columns["b1"] == 0) + 1).tolist()
    assert "Left out 4 bearings of exactly 0" in caplog.text


@pytest.mark.parametrize("seed", range(10))
def test_zeros_that_mean_north_are_kept(seed):
    columns = season(np.random.default_rng(seed), 300, centre=(10.0, 50.012))
    assert np.count_nonzero(columns["b0"] == 0) >= 5
    assert not len(prepare(wide(columns), STATIONS).reading.rejected_rows)


def test_zeros_that_prove_nothing_are_named(caplog):
    columns = season(np.random.default_rng(0), 20)
    columns["b1"][0] = 0
    assert outcome(prepare(wide(columns), STATIONS))[1] == 0
    assert "Read 1 bearing of exactly 0 as north, although" in caplog.text
    columns["b1"][:6] = 0
    prepare(sheet(columns, ("b0", "b1"), stations=("s0", "s1")), STATIONS)
    assert "Read 6 bearings of exactly 0 as north, with too few" in caplog.text


def test_date_and_time_in_one_column_or_two():
    columns = {"b": [1], "d": ["6/10/24"], "t": ["1305"], "both": ["6/10/24 1:05 PM"]}
    columns |= {"day": [45453], "part": [785 / 1440], "serial": [45453.545139]}
    for date, time in ("dt", ("both", None), (None, "both"), ("day", "part"), ("serial", None)):
        prepared = prepare(sheet(columns, date=date, time=time), date_order="mdy")
        assert prepared.time.astype("M8[s]")[0] == np.datetime64("2024-06-10T13:05")
    with pytest.raises(InputError, match="DATE_ORDER"):
        prepare(sheet(columns, date="d"))
    with pytest.raises(InputError, match="choose the date field as well"):
        prepare(sheet(columns, time="t"))


def test_a_missing_time_of_day_is_not_invented_but_the_date_gives_the_declination():
    given = sheet({"b": [10, 10], "d": ["2024-06-10"] * 2, "t": ["9:00", ""], "f": "aa"})
    roles = {"date": "d", "time": "t", "places": given.places}
    fixed = prepare(sheet(given.columns, fixes=["f"], **roles), options=ReadOptions("magnetic"))
    assert outcome(fixed) == pytest.approx([13.8, 13.8], abs=0.3)
    assert np.isnan(fixed.time).tolist() == [False, True]
    assert "time is missing" in outcome(prepare(sheet(given.columns, **roles), window=10))[1]


def test_fixes_from_fields():
    columns = {"b": range(1, 7), "who": "aabbaa", "n": [1, 1, 1, 2, 3, None]}
    prepared = prepare(sheet(columns, individual="who", fixes=["n"]))
    assert outcome(prepared, "fix") == [
        "a 1",
        "a 1",
        "b 1",
        "2",
        "3",
        'in no fix: field "n" is empty',
    ]
    columns = {"b": [1, 2], "p": ["a b", "a"], "q": ["c", "b c"]}
    assert set(prepare(sheet(columns, fixes=["p", "q"])).fix) == {"a b c", "a b c (2)"}


def test_an_individual_that_is_typed_once_holds_for_its_fix():
    columns = {"b": range(1, 6), "who": ["a", "", "a", "b", None], "n": [1, 1, 2, 2, 2]}
    prepared = prepare(sheet(columns, individual="who", fixes=["n"]))
    assert prepared.individual.tolist() == ["a", "a", "a", "b", None]
    assert prepared.fix.tolist() == ["1", "1", "a 2", "b 2", "2"]


def test_a_window_runs_from_a_fix_s_first_bearing_and_over_midnight(caplog):
    times = ["10 23:50", "10 23:52", "11 00:05", "11 00:06", "11 00:20"]
    columns = {"b": range(1, 6), "who": "abaaa", "t": [f"2024-06-{time}" for time in times]}
    fixes = outcome(prepare(sheet(columns, individual="who", time="t"), window=15), "fix")
    first, second = "a 2024-06-10 23:50", "a 2024-06-11 00:06"
    assert fixes == [first, "b 2024-06-10 23:52", first, second, second]
    assert "cutting through rounds" in caplog.text and "only one place" in caplog.text
    with pytest.raises(InputError, match="needs the date"):
        prepare(sheet(columns), window=15)


def test_windows_recover_rounds_in_any_row_order():
    random = np.random.default_rng(0)
    rounds = random.permutation(np.repeat(np.arange(200), 3))
    seconds = 1.7e9 + rounds // 4 * 3600 + random.integers(0, 900, 600)
    columns = {"b": random.uniform(1, 359, 600), "who": rounds % 4, "t": seconds}
    fixes = prepare(sheet(columns, individual="who", time="t"), window=15).fix
    assert len(set(fixes)) == len(set(zip(fixes, rounds))) == 200


def test_a_season_never_becomes_one_fix_in_silence(caplog):
    columns = {"b": range(1, 5), "who": "aaaa", "d": ["2024-06-10"] * 2 + ["2024-06-12"] * 2}
    fixes = prepare(sheet(columns, individual="who", date="d")).fix
    assert fixes.tolist() == ["a 2024-06-10"] * 2 + ["a 2024-06-12"] * 2
    assert "Neither fix fields" in caplog.text
    prepare(sheet(columns, fixes=["who"], date="d"))
    assert "last over 12 hours" in caplog.text


def test_a_mistyped_position_is_named(caplog):
    latitude = np.tile([50, 50.005], 5)
    latitude[7] = 5.005
    given = sheet({"b": range(1, 11), "n": "aabbccddee"}, fixes=["n"])
    prepare(given)
    assert "mistyped" not in caplog.text
    prepare(sheet(given.columns, fixes=["n"], places=[Places(np.full(10, 10.0), latitude)]))
    assert 'may be mistyped: 1, such as "d"' in caplog.text


def test_every_bearing_of_any_sheet_is_used_or_rejected():
    random = np.random.default_rng(0)
    cells = [None, "", "x", "Mast", 6, "12,5", -1, 0, 565, NAN, "2024-06-10", "9:30", 45453, [1]]
    names = ("b0", "b1", "b2", "s0", "s1", "s2", "d", "t", "who", "h")
    for trial in range(200):
        columns = {name: [cells[i] for i in random.integers(len(cells), size=9)] for name in names}
        columns["t"] = [None if cell == "12,5" else cell for cell in columns["t"]]
        for name, value in zip(names, (1, 2, 3, 6, 6, 6, "2024-06-10", "9:30", "fox", 0)):
            columns[name][0] = value
        given = wide(columns, date="d", time="t", individual="who", headings=["h"])
        prepared = prepare(given, STATIONS, window=[None, 10][trial % 2])
        assert outcome(prepared)[:3] == [1, 2, 3]
        assert all(prepared.fix[prepared.reading.observations.row])
