"""Running the core's downloads over real HTTP, without QGIS."""

from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from poi_density_plugin.core.job import Job
from poi_density_plugin.core.photos.online.boxes import boxes_of
from poi_density_plugin.core.photos.online.client import PassingError, Reply
from poi_density_plugin.core.photos.online.download import download_area, download_landmarks
from poi_density_plugin.core.photos.online.registry import source_type
from poi_density_plugin.core.photos.online.source import Search

#: About 7 km by 9 km, and a place inside it.
TOWN = (13.68, 51.01, 13.78, 51.09)
SQUARE = (13.7416, 51.0519)


class Loopback:
    """A `Transport` that can reach this computer only."""

    def send(self, url, form, limit, job):
        address = urlsplit(url)
        assert address.hostname == "127.0.0.1"
        connection = HTTPConnection(address.hostname, address.port)
        headers = {"User-Agent": "tests", "Content-Type": "application/x-www-form-urlencoded"}
        try:
            target = url.partition(address.netloc)[2]
            connection.request("POST" if form else "GET", target, form, headers)
            reply = connection.getresponse()
            return Reply(reply.status, reply.read(), reply.getheader("Retry-After", ""))
        except (OSError, HTTPException) as error:
            raise PassingError(type(error).__name__) from None
        finally:
            connection.close()


class Transcript:
    """A `Progress` that keeps everything."""

    def __init__(self):
        self.text, self.fractions, self.cancelled = "", [], False

    def report(self, fraction):
        self.fractions.append(fraction)

    def is_cancelled(self):
        return self.cancelled

    def log(self, message):
        self.text += message + "\n"

    warn = log


def fetch(name, extent=TOWN, *, landmarks=None, each=50, folder=None, said=None, **search):
    """The download, with its photos by number in `by_id` and its log in `text`."""
    job = Job(said or Transcript())
    source = source_type(name)(Loopback(), job)
    if landmarks is None:
        download = download_area(source, boxes_of(*extent), Search(**search), folder, job)
    else:
        download = download_landmarks(source, landmarks, each, Search(**search), folder, job)
    download.by_id = {int(photo.photo_id.split("-")[1]): photo for photo in download.photos}
    download.text = job.progress.text
    return download
