import math
from datetime import date, datetime, timedelta, timezone

import numpy as np
import pytest

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.reading.dates import parse_datetime
from poi_density_plugin.core.reading.times import read_times

INSTANT = 1_566_385_043  # 2019-08-21 10:57:23 UTC
MIDNIGHT = 1_566_345_600


@pytest.mark.parametrize(
    "value",
    [
        "2019:08:21 10:57:23",
        "2019-08-21T10:57:23",
        "2019-08-21T10:57:23.000Z",
        "2019-08-21 12:57:23+02:00",
        "2019/08/21 05:57:23-05",
        "2019-08-21T16:27:23+0530",
        "2019-08-21 10:57:23 UTC",
        "20190821T105723Z",
        "21.08.2019 10:57:23",
        "21/08/2019 10:57:23",
        "8/21/19 10:57:23 AM",
        "Wed, 21 Aug 2019 10:57:23 GMT",
        "August 21st, 2019 at 10:57:23 a.m.",
        datetime(2019, 8, 21, 10, 57, 23),
        datetime(2019, 8, 21, 11, 57, 23, tzinfo=timezone(timedelta(hours=1))),
        INSTANT,
        str(INSTANT),
        INSTANT * 1000.0,
        20190821105723,
    ],
)
def test_every_form_is_the_same_instant(value):
    assert read_times([value]).tolist() == [INSTANT]


@pytest.mark.parametrize("value", [date(2019, 8, 21), "2019-8-21", 20190821, "21-Aug-19"])
def test_a_date_alone_is_its_midnight(value):
    assert read_times([value]).tolist() == [MIDNIGHT]


def test_numpy_columns():
    assert read_times(np.array(["2019-08-21", "NaT"], "datetime64[ns]"))[0] == MIDNIGHT
    assert read_times(np.array([0, 60, INSTANT])).tolist() == [0, 60, INSTANT]


def test_blank_and_unreadable_differ():
    times = read_times([None, "", "soon", "2019-02-30", "0000:00:00 00:00:00", "31/31/2019"])
    assert np.isnan(times[:2]).all() and np.isinf(times[2:]).all()


def test_the_column_settles_the_order_of_day_and_month():
    april, march = (read_times([text])[0] for text in ("2019-04-03", "2019-03-04"))
    assert read_times(["03/04/2019", "21/08/2019"])[0] == april
    assert read_times(["03/04/2019", "08/21/2019"])[0] == march
    assert read_times(["03.04.2019"])[0] == april
    assert math.isfinite(read_times(["04/04/2019"])[0])
    for others in ([], ["05/04/2019"], ["21/08/2019", "08/21/2019"]):
        with pytest.raises(InputError, match='ambiguous: "03/04/2019"'):
            read_times(["03/04/2019", *others])


def test_written_times_read_back():
    seconds = np.random.default_rng(0).integers(0, 2 * 10**9, 300)
    zone = timezone(timedelta(hours=-3, minutes=-30))
    for form in ("%Y-%m-%dT%H:%M:%S%z", "%m/%d/%Y %I:%M:%S %p %z", "%d.%m.%y %H:%M:%S%z"):
        texts = [datetime.fromtimestamp(second, zone).strftime(form) for second in seconds.tolist()]
        assert read_times(texts).tolist() == seconds.tolist()


def test_any_damage_gives_a_date_or_none():
    random = np.random.default_rng(1)
    results = set()
    for sample in ("2019-08-21T10:57:23.5+02:00", "21 Aug 2019 1:05 pm", "3/4/19 10:57") * 2_000:
        text = list(sample)
        for place in random.integers(len(text), size=2):
            text[place] = "0123456789:-+/. tz٣"[random.integers(19)]
        results.add(type(parse_datetime("".join(text), day_first=True)))
    assert results == {datetime, type(None)}


def test_the_user_can_say_the_order():
    june, october = (read_times([text])[0] for text in ("2024-06-10", "2024-10-06"))
    for text in ("6/10/24", "06-10-2024", "6.10.24"):
        assert read_times([text, "2024-06-10"], order="mdy").tolist() == [june, june]
        assert read_times([text, "2024-06-10"], order="dmy").tolist() == [october, june]
    with pytest.raises(InputError, match=r'"6/13/24" .* the other way'):
        read_times(["6/10/24", "6/13/24"], order="dmy")
    assert np.isinf(read_times(["13/6/24", "6/13/24"], order="dmy")).tolist() == [False, True]


def test_day_numbers():
    day = 43698 + (INSTANT - MIDNIGHT) / 86_400
    times = read_times([43698, f"{day:.6f}".replace(".", ","), "2019-08-21"], day_numbers=True)
    assert times.tolist() == [MIDNIGHT, INSTANT, MIDNIGHT]
    for number in (20190821, MIDNIGHT):
        assert read_times(np.array([number]), day_numbers=True)[0] == MIDNIGHT
    for digits in ([162], [210819, 30919, 100919]):  # a day of the year, and ddmmyy
        assert np.isinf(read_times(digits, day_numbers=True)).all()
