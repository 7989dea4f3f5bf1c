import numpy as np

from poi_density_plugin.core.reading.dates import parse_datetime, unix_seconds
from poi_density_plugin.core.reading.timestamps import usual_times


def test_a_column_is_read_as_its_cells_are_one_by_one():
    rng = np.random.default_rng(0)
    moments = rng.integers(-3e9, 4e9, 6000, dtype=np.int64).astype("M8[s]").astype(str).tolist()
    ends = [part + zone for part in ("", ".123") for zone in ("", "Z", "+05:30", "-11:00")]
    texts = [moment + ends[index % 8] for index, moment in enumerate(moments)]
    for index in range(3000, 6000):  # one slip each
        place, slip = rng.integers(len(texts[index])), rng.choice(list("0369:/-+ T.Zé"))
        texts[index] = texts[index][:place] + slip + texts[index][place + 1 :]
    seconds, is_zoned = usual_times([*texts, None, 3.5, ["a list"], texts[7] + "0"])
    read = np.flatnonzero(~np.isnan(seconds))
    assert read[2999] == 2999
    assert 3000 < read[-1] < 6000
    expected = [parse_datetime(texts[index]) for index in read]
    assert seconds[read].tolist() == [unix_seconds(moment) for moment in expected]
    assert is_zoned[read].tolist() == [moment.tzinfo is not None for moment in expected]
