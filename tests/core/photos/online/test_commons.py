from datetime import datetime

import numpy as np
import pytest

from poi_density_plugin.core.errors import LimitError
from poi_density_plugin.core.photos.online import survey
from poi_density_plugin.core.photos.online.client import ServiceError
from tests.services.fetching import SQUARE, TOWN, fetch
from tests.services.server import Fault
from tests.services.shots import Shot, scattered

SCAN = "2011:05:03 14:15:16"


def only(services, **details):
    services.shots = [Shot(7, SQUARE, **details)]
    return fetch("commons").by_id[7]


def test_a_record_has_the_camera_the_categories_and_the_credit(services):
    photo = only(
        services,
        subject=(13.75, 51.06),
        title="Frauenkirche & Luther.jpg",
        owner="Ann & Tom",
        tags=("Frauenkirche (Dresden)", "2019 in Dresden"),
        exif={"FocalLengthIn35mmFilm": 28, "Model": "X100"},
    )
    assert (photo.longitude, photo.latitude) == SQUARE
    assert photo.azimuth is None  # the subject's template has a heading, the camera's has not
    assert photo.tags == "2019 in Dresden;Frauenkirche (Dresden)"
    assert photo.title == "Frauenkirche & Luther.jpg"
    assert photo.author == photo.user == "Ann & Tom"
    assert photo.licence == "CC BY-SA 4.0"
    assert photo.page == "https://commons.wikimedia.org/w/index.php?curid=7"
    assert photo.fov == pytest.approx(63.4, abs=0.1)  # 34.6 mm across a 4:3 frame
    assert photo.path is None
    assert not any(seen.is_image or "iiurlwidth" in seen.query for seen in services.seen)


def test_a_subject_position_is_never_taken_for_the_camera(services):
    services.shots = [Shot(1, subject=SQUARE), Shot(2, (13.9, 51.05), SQUARE), Shot(3, SQUARE)]
    found = fetch("commons")
    assert list(found.by_id) == [3]
    assert "1 photo without an exact camera position" in found.text


@pytest.mark.parametrize(
    ("details", "azimuth", "origin"),
    [
        ({"heading": 0}, 0, "heading in template"),
        ({"heading": "SSW"}, 202.5, "heading in template"),
        ({"heading": "-45.5"}, 314.5, "heading in template"),
        ({"heading": "?"}, None, None),
        (
            {"wikitext": "{{ location dec |1=51|2=13|3=heading:E_type:x}}"},
            90,
            "heading in template",
        ),
        (
            {"wikitext": "{{Camera location|51|3|6|N|13|44|29|E|heading:12}}"},
            12,
            "heading in template",
        ),
        ({"wikitext": "<!-- {{Location|1|2|heading:5}} -->\n{{Location|51|13}}"}, None, None),
        ({"statement": (231, "Q28390")}, 231, "heading in structured data"),
        ({"statement": (100, "Q208528")}, 90, "heading in structured data"),
        ({"statement": (3, "Q11573")}, None, None),
        (
            {"exif": {"GPSImgDirection": 123.45, "GPSImgDirectionRef": "T"}},
            123.45,
            "GPSImgDirection",
        ),
        ({"heading": 80, "exif": {"GPSImgDirection": 10}}, 80, "heading in template"),
    ],
)
def test_headings(services, details, azimuth, origin):
    photo = only(services, **details)
    assert (photo.azimuth, photo.azimuth_source) == (azimuth, origin)


def test_a_heading_copied_from_a_magnetic_compass_is_corrected(services):
    photo = only(services, heading=100, exif={"GPSImgDirection": 100.2, "GPSImgDirectionRef": "M"})
    assert photo.north_ref_raw == "M"
    assert photo.declination == pytest.approx(4.1, abs=0.3)
    assert photo.azimuth == pytest.approx(100.2 + photo.declination)


@pytest.mark.parametrize("year", [1850, 2099])
def test_a_date_outside_the_magnetic_model_does_not_fail_the_download(services, year):
    exif = {"GPSImgDirection": 100, "GPSImgDirectionRef": "M"}
    assert only(services, taken=f"{year}-01-02", exif=exif).azimuth_raw == 100


@pytest.mark.parametrize(
    ("page", "exif", "taken"),
    [
        ('Taken on <time class="dtstart" datetime="2011-05-03">3 May</time>', None, (2011, 5, 3)),
        ("2011-05-03", "2011:05:03 14:15:16", (2011, 5, 3, 14, 15, 16)),
        ("2011-05-03", "2000:01:01 00:00:09", (2011, 5, 3)),
        ("spring", "2011:05:03 14:15:16", (2011, 5, 3, 14, 15, 16)),
        ("1920", None, None),
        ("Taken on&#160;21 July 1969", SCAN, (1969, 7, 21)),
        ("July 21, 1969", None, (1969, 7, 21)),
        ("3 May 2011, 14:15 (according to <a>Exif</a> data)", None, (2011, 5, 3, 14, 15)),
        ("3 May 2011", SCAN, (2011, 5, 3, 14, 15, 16)),
        ("1985", SCAN, None),
        ('circa 1890<div style="display: none;">date QS:P571,+1890-00-00T00:00Z</div>', SCAN, None),
        ("3 May 1985, uploaded 4 May 2011", SCAN, (1985, 5, 3)),
        ("1985 (uploaded in 2011)", SCAN, None),
        ('<time datetime="1890-01-01">1890</time>', SCAN, None),
        ("1920s", SCAN, None),
        ("19th century", SCAN, None),
        ("Unknown date", SCAN, None),
        ("between 1 May 1950 and 3 June 1960", SCAN, None),
        ("April 2011", SCAN, None),
        ("May 2011", SCAN, (2011, 5, 3, 14, 15, 16)),
        ("2011", SCAN, (2011, 5, 3, 14, 15, 16)),
        ("12 October 2016 (original upload date)", SCAN, (2011, 5, 3, 14, 15, 16)),
        ('before <time datetime="1920-01-01">1920</time>', None, None),
        ('<time datetime="2016-10-12">12 October 2016</time> (original upload date)', None, None),
    ],
)
def test_dates(services, page, exif, taken):
    photo = only(services, date_html=page, exif={"DateTimeOriginal": exif} if exif else {})
    assert photo.taken == (taken and datetime(*taken))


def test_markup_and_control_characters_are_not_passed_on(services):
    artist = '<style data-mw="1">.a{color:red}</style><b onclick="x()">Eve</b>\x1b[2J\n\ud800'
    assert only(services, artist=artist).author == "Eve [2J"
    anonymous = only(services, artist="")
    assert (anonymous.author, anonymous.user) == (None, "Uploader")


@pytest.mark.parametrize(
    ("artist", "author", "user"),
    [
        (
            'Unknown author<span style="display: none;">Unknown author</span>',
            "Unknown author",
            None,
        ),
        ('<span style="display:none"><span>a</span>b</span>Anonymous', "Anonymous", None),
        ("Unknown Pleasures", "Unknown Pleasures", "Unknown Pleasures"),
        ("Own work", "Own work", "Uploader"),
    ],
)
def test_unknown_authors_are_not_one_person(services, artist, author, user):
    photo = only(services, artist=artist)
    assert (photo.author, photo.user) == (author, user)


def test_a_course_is_no_heading_unless_the_page_gives_another(services):
    exif = {"GPSImgDirection": 87, "GPSImgDirectionRef": "T", "GPSTrack": "8700/100"}
    assert [only(services, exif=exif, heading=h).azimuth for h in (None, 87, 10)] == [
        None,
        None,
        10,
    ]


def test_the_setting_comes_from_the_exposure(services):
    exif = {"FNumber": "20/10", "ExposureTime": "1/40", "ISOSpeedRatings": 400, "Flash": 16}
    assert only(services, exif=exif).setting == "indoor"
    assert only(services, exif=exif, taken="2019-08-21 23:30:00").setting is None


def test_full_boxes_are_halved_until_nothing_is_lost(services):
    crowd = scattered(900, 13.7410, 51.0515, 13.7420, 51.0522, first=1000)
    services.shots = scattered(700, *TOWN) + crowd
    for shot in services.shots[::40]:
        shot.deleted = True  # so that a full reply has fewer than 500
    found = fetch("commons")
    assert sorted(found.by_id) == [shot.id for shot in services.shots if not shot.deleted]
    assert len(found.photos) == len(found.by_id)
    assert not found.partial


def test_a_pile_that_cannot_be_split_is_reported(services):
    services.shots = [Shot(number, SQUARE) for number in range(1, 521)]
    found = fetch("commons", (13.741, 51.051, 13.742, 51.052))
    assert len(found.photos) == 500
    assert found.partial
    assert "lists only 500 of the photos within 12 m of latitude 51.05" in found.text


@pytest.mark.parametrize(
    "extent", [(13.0, 50.7, 14.0, 51.4), (13.74159, 51.05189, 13.74161, 51.05191)]
)
def test_areas_larger_and_smaller_than_the_service_takes(services, extent):
    services.shots = [*scattered(30, *extent), Shot(99, (extent[2] + 2e-5, extent[1]))]
    assert sorted(fetch("commons", extent).by_id) == list(range(1, 31))


def test_a_continent_is_refused_before_any_request(services):
    with pytest.raises(LimitError, match="at most 836 km by 836 km"):
        fetch("commons", (-10, 35, 30, 60))
    assert not services.seen


def test_the_maximum_thins_the_whole_area_alike(services):
    services.shots = scattered(1500, *TOWN)
    found = fetch("commons", maximum=300)
    places = np.array([(photo.longitude, photo.latitude) for photo in found.photos])
    quarters = np.histogram2d(*places.T, 2, [TOWN[::2], TOWN[1::2]])[0]
    assert quarters.sum() == 300
    assert quarters.min() > 50
    assert "These are a random sample." in found.text
    assert sum("pageids" in seen.query for seen in services.seen) <= 2 * 300 / 50 + 1


def test_a_connection_lost_during_the_listing_still_leaves_photos(services):
    services.shots = scattered(1500, *TOWN, heading=10)
    services.fault = lambda seen: Fault(breaks="drop") if len(services.seen) > 4 else None
    found = fetch("commons")
    assert [photo.azimuth for photo in found.photos] == [10] * 100
    assert found.partial


def test_listing_stops_early_in_a_crowd_but_goes_on_for_a_filter(services, monkeypatch):
    monkeypatch.setattr(survey, "LISTED_ANYWAY", 100)
    services.shots = scattered(1200, *TOWN) + scattered(8, *TOWN, first=5000, licence="cc0")
    assert "too few from the most photographed" in fetch("commons", maximum=10).text
    assert len(services.seen) == 2
    assert len(fetch("commons", maximum=10, licences=("public-domain",)).photos) == 8


def test_tags_are_searched_for_rather_than_sifted_from_everything(services):
    services.shots = [
        *scattered(600, *TOWN),
        *scattered(520, *TOWN, first=1000, tags=("Interior of the Zwinger",)),
        Shot(2000, SQUARE, title="Zwinger behind me.jpg"),
    ]
    assert sorted(fetch("commons", tags=("zwinger",)).by_id) == list(range(1000, 1520))
    assert len(services.seen) == 2 + 11


def test_categories_are_joined_across_continuations(services):
    services.shots = scattered(50, *TOWN, tags=tuple(f"Category {n}" for n in range(23)), heading=5)
    photos = fetch("commons").photos
    assert {(photo.tags.count(";"), photo.azimuth) for photo in photos} == {(22, 5)}
    assert sum("clcontinue" in seen.query for seen in services.seen) == 2


def test_endless_continuation_ends(services):
    services.shots = [Shot(1, SQUARE)]
    again = Fault(body={"continue": {"clcontinue": "1|A", "continue": "||"}, "query": {}})
    services.fault = lambda seen: again if "pageids" in seen.query else None
    with pytest.raises(ServiceError, match="without end"):
        fetch("commons")


def test_a_file_that_cannot_be_scaled_does_not_fail_its_batch(services, tmp_path):
    services.shots = [*scattered(9, *TOWN), Shot(10, SQUARE, corrupt=True)]
    found = fetch("commons", folder=tmp_path)
    assert [number for number, photo in found.by_id.items() if not photo.path] == [10]
    assert all("/1280px-" in seen.target for seen in services.seen if seen.is_image)


def test_only_pictures_are_listed(services):
    titles = ("a.JPEG", "b.webm", "c.ogg", "d.tif", "e.svg")
    services.shots = [Shot(n, SQUARE, title=title) for n, title in enumerate(titles, 1)]
    assert sorted(fetch("commons").by_id) == [1, 4]


def test_errors_and_warnings_sent_with_status_200(services):
    services.shots = [Shot(1, SQUARE)]
    lagged = {"error": {"code": "maxlag", "info": "Waiting for db1: 7 seconds lagged"}}
    busy = {"error": {"code": "cirrussearch-too-busy-error", "info": "Search is too busy."}}
    services.fail_next(Fault(body=lagged, headers={"Retry-After": "0"}), Fault(body=busy))
    assert len(fetch("commons").photos) == 1
    assert services.seen[0].query["maxlag"] == "5"

    services.fail_next(Fault(body={"error": {"code": "readapidenied", "info": "<b>No</b>."}}))
    with pytest.raises(ServiceError, match=r"refused: b No /b \. \(readapidenied\)"):
        fetch("commons")

    warnings = {"geosearch": {"warnings": "The search timed out."}}
    services.fail_next(Fault(body={"batchcomplete": True, "warnings": warnings}))
    found = fetch("commons")
    assert found.partial
    assert "The search timed out." in found.text
