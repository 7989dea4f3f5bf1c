from __future__ import annotations

from qgis.core import QgsProcessingParameterFile

from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed


class ImportPhotos(Algorithm):
    NAME = "importphotos"
    GROUP = "photos"
    TAGS = "exif,xmp,geotagged,jpeg,heic,tiff,raw,takeout,indoor,drone,direction,compass,folder"

    def displayName(self) -> str:
        return tr("Import photos")

    def shortHelpString(self) -> str:
        return tr(
            "Turns a folder of photos into points, with the direction of each from true north, "
            "its time, photographer, keywords, field of view and GPS accuracy, and whether it was "
            "taken indoors. It reads JPEG, HEIC, AVIF, WebP, PNG, TIFF and raw files, drones' "
            "gimbal angles, and XMP and Google Takeout sidecars.\n"
            "A photo without a usable direction gets an empty azimuth and a note that says why. "
            "Turn on View > Show Map Tips to see each photo under the pointer."
        )

    def declare(self) -> list[p.Parameter]:
        folder = QgsProcessingParameterFile(
            "FOLDER", tr("Photo folder"), QgsProcessingParameterFile.Behavior.Folder
        )
        return [
            p.with_help(folder, tr("The photos are only read, never changed.")),
            p.flag(
                "RECURSIVE",
                tr("Include subfolders"),
                tr("The field named folder tells them apart, and can serve as a group."),
                True,
            ),
            *p.advanced(observed.declination()),
            p.sink("OUTPUT", tr("Photos"), tr("A point for each photo, in WGS 84."), p.POINTS),
            p.sink(
                "REJECTED",
                tr("Rejected files"),
                tr("Every picture that was not imported, with the reason."),
                p.TABLE,
                usual=False,
            ),
        ]

    def execute(self, call: Call) -> None:
        from ...core.photos.folder import import_folder
        from ...core.results.table import texts
        from ..outputs.sinks import write_layer
        from ..photos.photo_layer import decode_jpeg, write_photos

        found = import_folder(
            call.value("File", "FOLDER"),
            call.flag("RECURSIVE"),
            call.number("DECLINATION"),
            call.job.part(0, 0.8),
            decode_jpeg,
        )
        write_photos(call, found.photos, call.job.part(0.8, 0.98))
        rejected = {
            "path": texts(path for path, _ in found.rejected),
            "reason": texts(reason for _, reason in found.rejected),
        }
        write_layer(call, "REJECTED", rejected, job=call.job.part(0.98, 1))
