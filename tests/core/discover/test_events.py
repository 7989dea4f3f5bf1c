from dataclasses import replace

import numpy as np
import pytest
import shapely

from poi_density_plugin.core.discover.events import find_events
from poi_density_plugin.core.errors import InputError, LimitError
from poi_density_plugin.core.geodesy import GEOD
from simulation import bearing_layers as layers
from simulation.city import DAY, NEW_YEAR, Happening, f1_score, simulate_city
from simulation.outings import dresden, shuffled_outings

PLACE = 400 - 300j


@pytest.fixture(scope="module")
def year():
    """A year with busy weekends, one of them very busy."""
    seen, _ = layers.city(layers.ringed, 0, subjects=12, photos=6000)
    rng, crowd = np.random.default_rng(0), np.where(np.arange(365) % 7 < 2, 2.0, 1.0)
    crowd[140:142] = 12
    days = rng.choice(365, len(seen), p=crowd / crowd.sum()) + rng.random(len(seen))
    return replace(seen, time=NEW_YEAR + DAY * days)


def with_event(year, days):
    photos = layers.ringed(np.random.default_rng(1), [PLACE], len(days), 30, 150, stray=0.4)
    return layers.joined(year, replace(photos, time=NEW_YEAR + DAY * np.asarray(days)))


def dates(event):
    return (event.start - NEW_YEAR) // DAY, (event.end - NEW_YEAR) // DAY


def test_landmarks_and_a_busy_weekend_are_not_events(year):
    assert not find_events(year).events


@pytest.mark.parametrize("window", [None, 0.25])
def test_a_three_day_event_has_its_dates_and_place(year, window):
    found = find_events(with_event(year, np.linspace(100.3, 102.8, 40)), window)
    (event,), (place,) = found.events, found.located.locations
    assert dates(event) == (100, 102)
    assert event.occurrences == 1 and event.strength > 5
    assert GEOD.inv(place.longitude, place.latitude, *layers.degrees([PLACE])[0])[2] < 40
    assert place.footprint.is_valid


def test_row_order_changes_nothing(year):
    seen = with_event(year, np.linspace(100.3, 102.8, 40))
    one, other = find_events(seen), find_events(seen.take(np.arange(len(seen))[::-1]))
    assert one.events[0][:5] == pytest.approx(other.events[0][:5])
    assert layers.estimates(one.located) == pytest.approx(layers.estimates(other.located))


def test_32_bit_codes_change_nothing(year):
    """As on Windows before numpy 2. One early photo takes steps times photos past 2³¹."""
    seen = with_event(year, np.linspace(100.3, 102.8, 40))
    seen.time[0] = NEW_YEAR - DAY * (2**31 // len(seen) - 101)
    expected = find_events(seen).events
    seen = replace(seen, user=seen.user.astype(np.int32), row=seen.row.astype(np.int32))
    assert [e[:4] for e in find_events(seen).events] == [e[:4] for e in expected] != []


def test_a_long_event_is_one(year):
    (event,) = find_events(with_event(year, np.linspace(200.3, 244.8, 300))).events
    assert dates(event) == pytest.approx((200, 244), abs=2)


def test_a_monthly_event_recurs(year):
    events = find_events(with_event(year, np.repeat([30.5, 60.5, 90.5], 35))).events
    assert sorted(map(dates, events)) == [(30, 30), (60, 60), (90, 90)]
    assert all(e.occurrences == 3 and e.period == pytest.approx(30, abs=1) for e in events)


def test_a_weekly_market_too_small_for_any_one_day_is_found(year):
    (event,) = find_events(with_event(year, np.repeat(np.arange(52) * 7 + 3.5, 3))).events
    assert event.period == 7 and event.occurrences >= 50


def test_one_prolific_photographer_is_no_event(year):
    seen = with_event(year, np.linspace(100.3, 101.8, 200))
    assert not find_events(replace(seen, user=np.minimum(seen.user, seen.user[-200]))).events


def test_a_simulated_tourist_city_with_and_without_names():
    fair = Happening(300, -200, 100, 102, 60)
    seen = simulate_city(20, 6000, 0, happenings=(fair,), busy_days=(150, 151)).observations
    for user in (seen.user, np.arange(len(seen))):
        (event,) = find_events(replace(seen, user=user)).events
        assert dates(event) == (100, 102) and event.name == "sight 21"


def test_tiny_and_timeless_layers_have_no_events(year):
    assert not find_events(year.take(np.arange(1))).events
    assert not find_events(replace(year, time=np.full(len(year), NEW_YEAR))).events


def test_bad_requests_are_refused(year):
    with pytest.raises(InputError, match="date and time"):
        find_events(replace(year, time=None))
    with pytest.raises(InputError, match="WINDOW"):
        find_events(year, 0)
    with pytest.raises(LimitError, match="would work"):
        find_events(year, 1e-9)


def without_bearings(seen):
    return replace(seen, azimuth=np.full(len(seen), np.nan))


def test_a_huge_festival_does_not_distort_what_is_usual(year):
    (event,) = find_events(with_event(year, np.linspace(100.01, 101.99, 8000))).events
    assert dates(event) == (100, 101)


def test_repeats_by_unknown_people_are_no_crowd(year):
    copies = [replace(year, time=year.time + 20 * shot) for shot in range(6)]
    assert not find_events(layers.joined(*copies)).events


def test_an_unknown_resident_who_returns_daily_is_no_crowd(year):
    photos = layers.ringed(np.random.default_rng(1), [1900 + 1900j], 40, 30, 100, 8, 0.3)
    daily = NEW_YEAR + DAY * (100.5 + np.arange(40))
    seen = layers.joined(year, replace(photos, time=daily))
    assert not find_events(replace(seen, user=np.arange(len(seen)))).events


@pytest.mark.parametrize("prepare", [lambda seen: seen, without_bearings])
def test_two_events_250_metres_apart_are_two(year, prepare):
    places = [1900 + 1900j, 2150 + 1900j]
    photos = layers.ringed(np.random.default_rng(1), places, 100, 30, 100, 8, 0.3)
    photos = replace(photos, time=NEW_YEAR + DAY * np.random.default_rng(2).uniform(100, 102, 200))
    found = find_events(prepare(layers.joined(year, photos)))
    assert f1_score(layers.estimates(found.located), layers.degrees(places), 40)[0] == 1


def test_those_who_stand_apart_from_the_crowd_fix_the_subject(year):
    rng, subject = np.random.default_rng(3), 1900 + 1900j
    around = 150 * np.exp(1j * rng.uniform(-1.5, 1.5, 6))
    position = subject + np.append(-120 + 5 * layers.scatter(rng, 40), around)
    photos = layers.observed(position, layers.toward(subject - position) + rng.normal(0, 0.1, 46))
    photos = replace(photos, time=NEW_YEAR + DAY * rng.uniform(100, 103, 46))
    found = find_events(layers.joined(year, photos))
    assert found.events[0].placed_by == "bearings"
    assert f1_score(layers.estimates(found.located), layers.degrees([subject]), 20)[0] == 1


def test_without_bearings_an_event_is_placed_at_its_crowd(year):
    seen = with_event(year, np.linspace(100.3, 102.8, 60))
    assert find_events(seen).events[0].placed_by == "bearings"
    found = find_events(without_bearings(seen))
    (event,), (place,) = found.events, found.located.locations
    assert (event.placed_by, place.status, dates(event)) == ("crowd", "weak", (100, 102))
    assert place.footprint.contains(shapely.Point(layers.degrees([PLACE])[0]))


def test_dresden_has_its_festivals_and_shuffled_dates_have_next_to_nothing(real_data):
    seen = dresden(real_data)
    assert {"brn", "stadtfest"} <= {event.name for event in find_events(seen).events}
    assert sum(bool(find_events(shuffled_outings(seen, seed)).events) for seed in range(6)) <= 1
