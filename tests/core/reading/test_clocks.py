import math
from datetime import datetime, time

import numpy as np
import pytest

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.job import DEFAULT_JOB
from poi_density_plugin.core.reading.clocks import read_clocks
from poi_density_plugin.core.reading.columns import as_column


def hours(*cells):
    return (read_clocks(as_column(cells), "the field", DEFAULT_JOB) / 3600).tolist()


@pytest.mark.parametrize(
    "cell",
    [
        *("13:30", "13:30:00", " 1:30 PM", "1:30pm", "13h30", "13.30.00", "1330", "1330 hrs"),
        *("133000", "15:30+02:00", "0,5625", "1899-12-30T13:30:00", "6/10/24 13:30"),
        *(1330, 0.5625, 45453.5625, time(13, 30), datetime(1899, 12, 30, 13, 30)),
    ],
)
def test_every_form_is_the_same_time_of_day(cell):
    assert hours(cell) == [13.5]


def test_the_column_settles_what_digits_count():
    assert hours(15, 930, 2400) == [0.25, 9.5, 24]
    assert hours(15, 9) == [15, 9]
    assert hours("0015", "0006") == [0.25, 0.1]
    assert hours(1500, 93000, 120000) == [0.25, 9.5, 12]
    assert hours(0, 0.25) == [0, 6]


def test_what_is_no_time_is_never_midnight():
    blank, *bad = hours("", "dusk", "25:10", "975", "9999", "2024-06-10", 930, 1000, 1100)[:-3]
    assert math.isnan(blank) and np.isinf(bad).all()
    with pytest.raises(InputError, match=r'"13\.30" could be hours and minutes, or decimal'):
        hours("13.30", "9.15")


def test_written_times_read_back():
    seconds = np.random.default_rng(0).integers(0, 86_400, 300)
    clocks = [time(second // 3600, second // 60 % 60, second % 60) for second in seconds]
    for form in ("%H:%M:%S", "%I:%M:%S %p", "%H%M%S"):
        assert hours(*(clock.strftime(form) for clock in clocks)) == pytest.approx(seconds / 3600)
    assert hours(*(seconds / 86_400)) == pytest.approx(seconds / 3600)
