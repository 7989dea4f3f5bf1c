"""What holds for every source."""

import json
from datetime import date

import numpy as np
import pytest

from poi_density_plugin.core.errors import Cancelled, InputError
from poi_density_plugin.core.job import Job
from poi_density_plugin.core.photos.online.client import ServiceError
from poi_density_plugin.core.photos.online.registry import SOURCES, source_type
from poi_density_plugin.core.photos.online.tag_search import TagCluster
from tests.services.fetching import SQUARE, TOWN, Transcript, fetch
from tests.services.server import APIS, Fault, Services
from tests.services.shots import JPEG, Shot, scattered

pytestmark = pytest.mark.parametrize("source", SOURCES)


def images_asked(services):
    return sum(seen.is_image for seen in services.seen)


def test_without_the_simulation_a_test_fails_rather_than_reach_out(source):
    with pytest.raises(InputError, match=f"POI_DENSITY_{source.upper()}_URL"):
        source_type(source)(None, Job(), "key")


@pytest.mark.parametrize("address", ["http://api.invalid/", "file:///api", "https://a@b.invalid/"])
def test_an_address_that_could_expose_a_key_is_refused(source, address, monkeypatch):
    monkeypatch.setenv(f"POI_DENSITY_{source.upper()}_URL", address)
    with pytest.raises(InputError, match="must be an address like"):
        source_type(source)(None, Job(), "key")


def test_which_image_hosts_are_believed(source, monkeypatch):
    monkeypatch.delenv(f"POI_DENSITY_{source.upper()}_URL")
    serves = source_type(source)(None, Job(), "key").serves  # it has no transport to send with
    host = {"commons": "thumb.wikimedia.org", "flickr": "live.staticflickr.com"}[source]
    assert serves(f"https://{host}/a.jpg")
    for start in (
        "http://{}",
        "https://{}.invalid",
        "https://{}@a.invalid",
        "https://a.invalid/{}",
    ):
        assert not serves(start.format(host) + "/a.jpg")


def test_an_empty_area_is_an_empty_result(services, source):
    found = fetch(source)
    assert (found.photos, found.partial) == ([], False)
    assert "no photos that match" in found.text


def test_both_sides_of_the_antimeridian(services, source):
    places = [(179.99, -16.8), (-179.99, -16.8), (179.0, -16.8)]
    services.shots = [Shot(number, place) for number, place in enumerate(places, 1)]
    assert sorted(fetch(source, (179.95, -16.85, 180.05, -16.75)).by_id) == [1, 2]


def test_filters(services, source):
    services.shots = [
        Shot(1, SQUARE, tags=("Art",), taken="2019-01-01 00:00:00", licence="by-2"),
        Shot(2, SQUARE, tags=("Stuttgart",), taken="2019-12-31 23:59:59", licence="by-nc"),
        Shot(3, SQUARE, tags=("Old Town",), taken="2020-01-01 00:00:00", licence="pd"),
        Shot(4, SQUARE, taken=None, uploaded=1_560_000_000, licence="by"),
    ]
    year = {"first_day": date(2019, 1, 1), "last_day": date(2019, 12, 31)}
    assert sorted(fetch(source, tags=("art", "old town")).by_id) == [1, 3]
    assert sorted(fetch(source, **year).by_id) == [1, 2]
    assert sorted(fetch(source, licences=("cc-by", "public-domain")).by_id) == [1, 3, 4]


def test_progress_only_moves_forward(services, source, tmp_path):
    services.shots, said = scattered(60, *TOWN), Transcript()
    fetch(source, folder=tmp_path, directions=True, said=said)
    assert np.diff(said.fractions).min() > -1e-9
    assert 0.95 < said.fractions[-1] <= 1


@pytest.mark.parametrize(
    "fault",
    [
        Fault(429, headers={"Retry-After": "0"}),
        Fault(503, b"<html>Maintenance</html>", {"Retry-After": "Thu, 01 Jan 2015 00:00:00 GMT"}),
        Fault(200, b""),
        Fault(200, b"<html>Log in to this Wi-Fi</html>"),
        Fault(200, {}),
        Fault(breaks="cut"),
    ],
)
def test_a_passing_fault_is_tried_again_but_not_for_ever(services, source, fault):
    services.shots = [Shot(1, SQUARE)]
    services.fail_next(fault, fault, fault)
    assert len(fetch(source).photos) == 1
    services.fault = lambda seen: fault
    with pytest.raises(ServiceError, match="4 times running"):
        fetch(source)


def test_retry_after_is_waited_for_and_the_wait_can_be_cancelled(services, source):
    class Impatient(Transcript):
        def is_cancelled(self):
            return "Waiting 120 s" in self.text

    services.fault = lambda seen: Fault(429, headers={"Retry-After": "120"})
    with pytest.raises(Cancelled):
        fetch(source, said=Impatient())
    assert len(services.seen) == 1
    services.fault = lambda seen: Fault(429, headers={"Retry-After": "3600"})
    with pytest.raises(ServiceError, match="come back in 60 minutes"):
        fetch(source)


def test_what_arrived_before_the_connection_dropped_is_kept(services, source):
    services.shots = scattered(400, *TOWN)
    services.fault = lambda seen: Fault(breaks="drop") if len(services.seen) > 2 else None
    found = fetch(source)
    assert len(found.photos) == {"commons": 50, "flickr": 250}[source]
    assert found.partial
    assert "The result is partial. The download stopped early." in found.text


def test_images_are_named_by_us_and_fetched_once(services, source, tmp_path):
    png = b"\x89PNG\r\n\x1a\n" + bytes(20)
    services.shots = [Shot(1, SQUARE, title="../../up.jpg"), Shot(2, SQUARE, image=png)]
    for _ in range(2):
        found = fetch(source, folder=tmp_path / "a" / "b")
    files = sorted(path for path in tmp_path.rglob("*") if path.is_file())
    assert files == [tmp_path / "a" / "b" / f"{source}-{end}" for end in ("1.jpg", "2.png")]
    assert [found.by_id[number].path for number in (1, 2)] == list(map(str, files))
    assert [path.read_bytes() for path in files] == [JPEG, png]
    assert images_asked(services) == 2


def test_a_second_run_completes_a_broken_one(services, source, tmp_path):
    services.shots = scattered(6, *TOWN)
    services.fault = lambda seen: Fault(breaks="cut") if images_asked(services) > 2 else None
    first = fetch(source, folder=tmp_path)
    assert (len(first.photos), len(list(tmp_path.iterdir())), first.partial) == (6, 2, True)
    services.seen.clear()
    services.fail_next()
    assert not fetch(source, folder=tmp_path).partial
    assert images_asked(services) == 4


def test_one_failing_image_is_passed_over_but_a_ban_ends_the_run(services, source, tmp_path):
    services.shots = scattered(9, *TOWN)
    services.fault = lambda seen: Fault(500) if seen.target.startswith("/images/5/") else None
    found = fetch(source, folder=tmp_path / "a")
    assert [number for number, photo in found.by_id.items() if not photo.path] == [5]
    services.seen.clear()
    services.fault = lambda seen: Fault(403) if seen.is_image else None
    assert "stopped early" in fetch(source, folder=tmp_path / "b").text
    assert images_asked(services) == 3


def test_a_reply_cannot_send_us_to_a_file_or_to_another_server(services, source, tmp_path):
    private = tmp_path / "private.jpg"
    private.write_bytes(JPEG)
    with Services() as other:
        services.shots = [
            Shot(1, SQUARE, image_url=private.as_uri()),
            Shot(2, SQUARE, image_url=f"{other.origin}/images/2/a.jpg"),
            Shot(3, SQUARE, image=b"<svg onload='x()'/>"),
            Shot(4, SQUARE, image_url=f"{services.origin}/gone.jpg"),
            Shot(5, SQUARE),
        ]
        found = fetch(source, folder=tmp_path / "images")
    assert not other.seen
    assert [path.name for path in (tmp_path / "images").iterdir()] == [f"{source}-5.jpg"]
    assert found.partial
    assert "No image for 2 photos" in found.text


def test_mangled_replies_give_a_result_or_a_clear_error(services, source):
    exif = {"GPSImgDirection": 10, "FocalLengthIn35mmFilm": 28}
    services.shots = scattered(3, *TOWN, tags=("a",), exif=exif, statement=(5, "Q28390"))
    random = np.random.default_rng(0)
    junk = [None, [], {}, "", "x", -1, 10**400, float("nan"), True, [None], {"a": []}]

    def mangle(node):
        if random.random() < 0.04:
            return junk[random.integers(len(junk))]
        if isinstance(node, dict):
            return {key: mangle(value) for key, value in node.items()}
        return list(map(mangle, node)) if isinstance(node, list) else node

    def reply(seen):
        right = APIS[seen.target.partition("?")[0]](services.shots, seen.query, services.origin)
        return Fault(body=json.dumps(mangle(right)).encode())

    services.fault, photos = reply, []
    for _ in range(60):
        try:
            photos += fetch(source, directions=True).photos
        except ServiceError as error:
            assert source in str(error).lower()
    assert len(photos) > 60
    assert all(TOWN[0] <= photo.longitude <= TOWN[2] for photo in photos)


def test_the_second_retrieval_finds_a_landmark_and_not_its_namesakes(services, source, tmp_path):
    church, both = ("Frauenkirche", "Dresden"), ("Frauenkirche", "Neumarkt", "Dresden")
    services.shots = [
        Shot(1, SQUARE, tags=both),
        Shot(2, None, tags=church),
        Shot(3, SQUARE, tags=("Frauenkirche",)),
        Shot(4, None, tags=("Frauenkirche", "Munich")),
        Shot(5, (11.57, 48.14), tags=church),
        Shot(6, SQUARE, tags=("Dresden",)),
    ]
    landmarks = [
        TagCluster(group, *SQUARE, 80.0, (tag,), ("Dresden",))
        for group, tag in (("1", "Frauenkirche"), ("2", 'Neumarkt"'), ("3", "Nothing"))
    ]
    found = fetch(source, landmarks=landmarks, folder=tmp_path)
    rows = sorted((photo.group, int(photo.photo_id[-1]), photo.is_placed) for photo in found.photos)
    assert rows == [("1", 1, True), ("1", 2, False), ("1", 3, True), ("2", 1, True)]
    assert all(photo.path for photo in found.photos)
    assert images_asked(services) == 3
    assert "No photos were found for 1 landmark" in found.text


def test_one_album_does_not_fill_a_landmark(services, source):
    tags = ("Zwinger", "Dresden")
    services.shots = [Shot(n, tags=tags, owner=f"p{max(n, 30)}") for n in range(1, 60)]
    found = fetch(source, landmarks=[TagCluster("1", *SQUARE, 80.0, tags[:1], tags[1:])], each=20)
    assert len(found.photos) == 20
    assert len({photo.user for photo in found.photos}) == 13
