from datetime import datetime

import pytest

from poi_density_plugin.core.errors import InputError
from poi_density_plugin.core.photos.online.client import ServiceError
from tests.services.fetching import SQUARE, TOWN, fetch
from tests.services.flickr import KEY, failure
from tests.services.server import Fault
from tests.services.shots import Shot, scattered


def test_a_record_has_position_owner_tags_date_and_credit(services):
    services.shots = [
        Shot(51234567890, SQUARE, owner="Ann", tags=("Old Town", "Elbe"), licence="by")
    ]
    (photo,) = fetch("flickr").photos
    assert (photo.longitude, photo.latitude) == SQUARE
    assert (photo.user, photo.author, photo.tags) == ("ann@N00", "Ann", "oldtown;elbe")
    assert photo.taken == datetime(2019, 8, 21, 10, 57, 23)
    assert photo.page == "https://www.flickr.com/photos/ann@N00/51234567890"
    assert photo.licence == "CC BY 4.0"
    assert photo.note is None
    assert "flickr.photos.getExif" not in [seen.query["method"] for seen in services.seen]


def test_stand_ins_for_the_date_and_the_place_are_not_believed(services):
    services.shots = [Shot(1, SQUARE, taken=None), Shot(2, SQUARE, accuracy=11)]
    services.shots.append(Shot(3, SQUARE, accuracy=0))
    found = fetch("flickr")
    assert [(number, photo.taken) for number, photo in found.by_id.items()] == [(1, None)]


def test_directions_come_from_exif_on_request(services):
    optics = {"FocalLengthIn35mmFilm": 28, "GPSHPositioningError": 4.5}
    services.shots = [
        Shot(1, SQUARE, exif={"GPSImgDirection": 0.5, "GPSImgDirectionRef": "T", **optics}),
        Shot(2, SQUARE, exif={"GPSImgDirection": 358, "GPSImgDirectionRef": "M"}),
        Shot(3, SQUARE, exif={"GPSImgDirection": 9}, exif_hidden=True),
        Shot(4, SQUARE),
    ]
    found = fetch("flickr", directions=True, declination=4.0)
    assert [found.by_id[number].azimuth for number in (1, 2, 3, 4)] == [0.5, 2, None, None]
    assert found.by_id[1].fov == pytest.approx(63.4, abs=0.1)
    assert found.by_id[1].position_error == 4.5
    assert "does not show its EXIF" in found.by_id[3].note
    assert not found.partial


@pytest.mark.parametrize(
    ("flash", "setting"), [("Off, Did not fire", "outdoor"), ("On, Fired", None)]
)
def test_the_setting_comes_with_the_directions(services, flash, setting):
    exif = {"FNumber": 8.0, "ExposureTime": "1/200", "ISO": 100, "Flash": flash}
    services.shots = [Shot(1, SQUARE, exif=exif)]
    assert fetch("flickr", directions=True).photos[0].setting == setting


@pytest.mark.parametrize("source", ["flickr", "commons"])
def test_no_known_restrictions_counts_as_public_domain(services, source):
    services.shots = [Shot(1, SQUARE, licence="archive"), Shot(2, SQUARE, licence="reserved")]
    assert list(fetch(source, licences=("public-domain",)).by_id) == [1]


def test_more_than_four_thousand_photos_all_arrive_once(services):
    services.shots = scattered(4300, *TOWN) + scattered(600, *TOWN, first=9000, uploaded=1500100000)
    found = fetch("flickr")
    assert sorted(found.by_id) == [shot.id for shot in services.shots]
    assert len(found.photos) == 4900
    assert len(services.seen) < 25


def test_deletions_between_pages_hide_no_other_photo(services):
    services.shots = scattered(600, *TOWN)

    def delete_the_newest(seen):
        if len(services.seen) > 2:
            del services.shots[-20:]

    services.fault = delete_the_newest
    assert len(fetch("flickr").photos) == 600


def test_a_burst_past_the_cap_is_reported_and_older_photos_still_come(services):
    burst = scattered(4100, *TOWN, first=100, uploaded=1_600_000_000)
    services.shots = scattered(5, *TOWN) + burst
    found = fetch("flickr")
    assert len(found.photos) == 4005
    assert found.partial
    assert "Download smaller areas" in found.text


def test_the_maximum_keeps_the_latest_and_stops_asking(services):
    services.shots = scattered(900, *TOWN)
    assert sorted(fetch("flickr", maximum=100).by_id) == list(range(801, 901))
    assert len(services.seen) == 2


def test_a_tag_cannot_turn_into_an_exclusion(services):
    services.shots = [Shot(1, SQUARE, tags=("elbe",)), Shot(2, SQUARE, tags=("zoo",))]
    assert list(fetch("flickr", tags=("-Elbe",)).by_id) == [1]


def test_passing_errors_and_an_empty_page_are_tried_again(services):
    services.shots = scattered(300, *TOWN)
    hollow = {"stat": "ok", "photos": {"page": 1, "pages": 2, "total": 300, "photo": []}}
    down = failure(105, "Service currently unavailable")
    services.fail_next(None, Fault(body=down), Fault(body=hollow), Fault(body={"stat": "ok"}))
    assert len(fetch("flickr").photos) == 300


def test_the_key_is_required_and_is_in_no_address_or_message(services, monkeypatch):
    services.fail_next(Fault(body=failure(100, f"Invalid API Key ({KEY})")))
    with pytest.raises(ServiceError, match="Check the API key") as refusal:
        fetch("flickr")
    assert KEY not in str(refusal.value)
    assert [seen.target for seen in services.seen] == ["/services/rest/"]

    monkeypatch.setenv("FLICKR_API_KEY", "1")
    with pytest.raises(ServiceError, match="Check the API key"):
        fetch("flickr")
    monkeypatch.delenv("FLICKR_API_KEY")
    with pytest.raises(InputError, match="FLICKR_API_KEY"):
        fetch("flickr")
