from __future__ import annotations

import re
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingOutputBoolean,
    QgsProcessingParameterAuthConfig,
    QgsProcessingParameterDateTime,
    QgsProcessingParameters,
)

from ...core.errors import InputError
from ...core.photos.online.licences import FAMILIES
from ...core.photos.online.registry import SOURCES, source_type
from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed

if TYPE_CHECKING:
    from ...core.photos.online.source import Search


class DownloadPhotos(Algorithm):
    NAME = "downloadphotos"
    GROUP = "photos"
    TAGS = "wikimedia,commons,flickr,online,geotagged,fetch,search,images,licence"

    def displayName(self) -> str:
        return tr("Download photos")

    def shortHelpString(self) -> str:
        return tr(
            "Lists the photos taken in an area, from Wikimedia Commons or Flickr, with their "
            "directions, tags, authors and licences. It fetches the images only if you choose a "
            "folder for them.\n"
            "Given tag clusters instead of an area, it searches for more photos of each landmark "
            "by its tags, ready for making icons.\n"
            "If the connection is lost, the layer holds what had arrived and the log says that it "
            "is partial. Running again fetches only the images that are missing."
        )

    def declare(self) -> list[p.Parameter]:
        self.addOutput(QgsProcessingOutputBoolean("PARTIAL", tr("The result is partial")))
        key = QgsProcessingParameterAuthConfig("AUTHENTICATION", tr("Flickr key"), optional=True)
        licences = p.choice(
            "LICENCES",
            tr("Licences"),
            tr("None ticked means any. Icons adapt their photos, which nd and other may forbid."),
            FAMILIES,
            [],
            optional=True,
        )
        return [
            p.choice(
                "SOURCE",
                tr("Source"),
                tr(
                    "commons is Wikimedia Commons, which needs no key. flickr needs an API key, "
                    "and only paid accounts can get a new one."
                ),
                SOURCES,
                SOURCES[0],
            ),
            p.extent(
                "EXTENT",
                tr("Area"),
                tr("Where the cameras stood. Needed unless you give landmarks."),
            ),
            p.text(
                "TAGS",
                tr("Tags"),
                tr(
                    "Between commas; a photo needs one of them. On Commons they are looked for in "
                    "the names of its categories."
                ),
            ),
            p.number(
                "MAXIMUM",
                tr("Most photos"),
                tr("Of more, Commons gives a random sample and Flickr the latest uploads."),
                5000,
                minimum=1,
                maximum=1_000_000,
                integer=True,
            ),
            p.text(
                "CONTACT",
                tr("Your email or web address"),
                tr("Sent with each request. Wikimedia asks for it, and slows those without one."),
            ),
            p.with_help(
                key,
                tr(
                    "A Basic configuration with the API key as its password. If unset, the "
                    "environment variable FLICKR_API_KEY is used."
                ),
            ),
            p.flag(
                "DIRECTIONS",
                tr("Read directions on Flickr"),
                tr("One request a photo, of 3,600 an hour. Commons always gives directions."),
            ),
            *p.advanced(
                _day("START_DATE", tr("Taken on or after")),
                _day("END_DATE", tr("Taken on or before")),
                licences,
                p.source(
                    "LANDMARKS",
                    tr("Landmarks, instead of an area"),
                    tr("Tag clusters to find more photos of. Each photo gets its cluster's group."),
                    p.POINTS,
                    optional=True,
                ),
                p.number(
                    "PER_LANDMARK",
                    tr("Most photos of each landmark"),
                    tr("The search for a landmark stops when it has this many."),
                    50,
                    minimum=1,
                    integer=True,
                ),
                observed.declination(),
            ),
            p.sink("OUTPUT", tr("Photos"), tr("A point for each photo, in WGS 84."), p.POINTS),
            p.folder_output(
                "FOLDER",
                tr("Images"),
                tr("Where to save the images. Those already in it are not fetched again."),
                usual=False,
            ),
        ]

    def execute(self, call: Call) -> None:
        from ...core.photos.online.download import download_area, download_landmarks
        from ..inputs.network import Network, stored_key, user_agent
        from ..photos.online_layers import read_area, read_tag_clusters, write_online_photos

        if call.is_set("EXTENT") == call.is_set("LANDMARKS"):
            raise InputError(tr("Give either an area (EXTENT) or landmarks (LANDMARKS)."))
        kind, search, job = source_type(call.text("SOURCE")), _search(call), call.job.part(0, 0.97)
        has_key = kind.takes_key and call.is_set("AUTHENTICATION")
        key = stored_key(call.text("AUTHENTICATION")) if has_key else None
        folder = Path(call.value("FileOutput", "FOLDER")) if call.is_set("FOLDER") else None
        contact = call.text("CONTACT").strip()
        if kind.wants_contact and not contact:
            job.warn(tr("{} may be slow without your email or web address.").format(kind.label))

        with Network(user_agent(contact)) as network:
            source = kind(network, job, key)
            if call.is_set("EXTENT"):
                download = download_area(source, read_area(call), search, folder, job)
            else:
                landmarks = read_tag_clusters(call, job.part(0, 0))
                each = call.integer("PER_LANDMARK")
                download = download_landmarks(source, landmarks, each, search, folder, job)

        write_online_photos(call, download.photos, call.job.part(0.97, 1))
        call.results["PARTIAL"] = download.partial
        if folder:
            call.results["FOLDER"] = str(folder)


def _day(name: str, label: str) -> p.Parameter:
    kind = QgsProcessingParameterDateTime.Type.Date
    return p.with_help(
        QgsProcessingParameterDateTime(name, label, kind, optional=True),
        tr("By the camera's clock. Photos without an exact date are then left out."),
    )


def _read_day(call: Call, name: str) -> date | None:
    """Processing has already refused text that is not a date."""
    definition = call.algorithm.parameterDefinition(name)
    day = QgsProcessingParameters.parameterAsDate(definition, call.parameters, call.context)
    return day.toPyDate() if day.isValid() else None


def _search(call: Call) -> Search:
    from ...core.photos.online.source import Search

    return Search(
        tags=tuple(filter(None, map(str.strip, re.split("[,;]", call.text("TAGS"))))),
        first_day=_read_day(call, "START_DATE"),
        last_day=_read_day(call, "END_DATE"),
        licences=tuple(call.value("EnumStrings", "LICENCES")),
        maximum=call.integer("MAXIMUM"),
        directions=call.flag("DIRECTIONS"),
        declination=call.number("DECLINATION"),
    )
