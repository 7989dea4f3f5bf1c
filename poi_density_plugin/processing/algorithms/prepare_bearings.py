from __future__ import annotations

import re

from ..fieldsheet import parameters as sheet
from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed


class PrepareBearings(Algorithm):
    NAME = "preparebearings"
    GROUP = "bearings"
    TAGS = "bearing,telemetry,radio,tracking,vhf,triangulation,sheet,csv,excel,station,tower,fix"

    def displayName(self) -> str:
        return tr("Prepare field bearings")

    def shortHelpString(self) -> str:
        return tr(
            "Turns a field sheet, as it was typed, into a point for each bearing, from true north "
            "and sorted into fixes. Then run Locate subjects on the result, with its Group set "
            "to the field 'group'.\n"
            "The sheet may have a row for each bearing or for each fix. It may give coordinates, "
            "name the stations of another layer, or do both. A bearing that cannot be used is "
            "counted in the log, and listed with its reason under Rejected bearings."
        )

    def declare(self) -> list[p.Parameter]:
        north, *north_details = observed.north()
        return [
            *sheet.bearings(),
            north,
            *sheet.places(),
            *sheet.fixes(),
            *p.advanced(*north_details, *sheet.rare()),
            p.sink(
                "OUTPUT",
                tr("Bearings"),
                tr(
                    "A point for each bearing: the sheet's fields, then azimuth (true north), "
                    "group (the fix), individual, user (observer or station) and time."
                ),
                p.POINTS,
            ),
            p.sink(
                "REJECTED",
                tr("Rejected bearings"),
                tr("Every bearing that was left out, with its row and the reason."),
                p.POINTS,
                usual=False,
            ),
        ]

    def execute(self, call: Call) -> None:
        from ...core.fieldsheet.prepare import prepare
        from ...core.reading.table import ReadOptions
        from ..fieldsheet.outputs import write_bearings
        from ..fieldsheet.reading import read_sheet

        job = call.job
        read = read_sheet(call, job.part(0, 0.3))
        prepared = prepare(
            read.sheet,
            read.stations,
            ReadOptions(call.text("NORTH"), call.text("AZIMUTH_UNIT"), call.number("DECLINATION")),
            date_order=call.text("DATE_ORDER"),
            window=call.number("WINDOW"),
            no_data=re.findall(r"[^,;]+", call.text("NO_DATA")),
            job=job.part(0.3, 0.5),
        )
        write_bearings(call, read, prepared, job.part(0.5, 1))
