from __future__ import annotations

from ..framework import parameters as p
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed
from ..tourist import icon_parameters as icon
from ..tourist import page_parameters as page
from ..tourist import parameters as tagged
from ..tourist.printing import PrintingAlgorithm

#: Far more than any map can show. Keeping them apart takes time by their square.
LANDMARK_LIMIT = 2_000
#: Enough to find the usual view, and few enough to draw dozens of icons in minutes.
PHOTOS_PER_ICON = 60


class TouristMap(PrintingAlgorithm):
    NAME = "touristmap"
    TAGS = "landmark,sights,city,guide,print,layout,pdf,icons,photos,poi"

    def displayName(self) -> str:
        return tr("Make a tourist map")

    def shortHelpString(self) -> str:
        return tr(
            "Finds the landmarks in a layer of tagged photos, draws an icon for each from the "
            "photos themselves, and sizes it by importance. It gives a layer that shows more "
            "landmarks as you zoom in, and a page to print. To correct the page, edit that layer "
            "and run 'Print a tourist map'.\n"
            "Icons need the photo files and OpenCV. Without them the map has numbered markers."
        )

    def declare(self) -> list[p.Parameter]:
        return [
            *tagged.photos(),
            p.field("PATH_FIELD", tr("Photo file"), tr("The photos to draw the icons from.")),
            *page.usual(),
            *page.advanced(),
            *p.advanced(
                p.number(
                    "MAX_LANDMARKS",
                    tr("Most landmarks"),
                    tr("The layer holds this many, and the page as many of them as fit."),
                    50,
                    minimum=1,
                    maximum=LANDMARK_LIMIT,
                    integer=True,
                ),
                *icon.photo_choices(PHOTOS_PER_ICON),
            ),
            *tagged.advanced(),
            icon.folder(),
            p.sink("OUTPUT", tr("Landmarks"), tr("Icons and names, for any base map."), p.POINTS),
            tagged.viewpoints(),
            *page.outputs(),
            observed.rejected(),
        ]

    def execute(self, call: Call) -> None:
        from ...core.tourist.sights import rank_by_icons
        from ...core.tourist.viewpoints import find_viewpoints
        from ..tourist.landmark_layers import read_labels, read_landmarks, write_viewpoints
        from ..tourist.page import Page, Photos
        from ..tourist.page_settings import read_page_settings
        from ..tourist.sight_layer import as_sight, draw_icons, write_sights

        job, settings = call.job, read_page_settings(call)
        found = 0.1 if call.text("PATH_FIELD") else 0.7
        read, landmarks = read_landmarks(call, job.part(0, found))
        landmarks, observations = landmarks[: call.integer("MAX_LANDMARKS")], read.observations
        names = read_labels(call, read, landmarks, job.part(found, found + 0.05))
        labels = {landmark.group: name for landmark, name in zip(landmarks, names)}
        icons = draw_icons(call, read, landmarks, job.part(found + 0.05, 0.9))
        landmarks = rank_by_icons(landmarks, icons)
        viewpoints = [
            find_viewpoints(each, observations) for each in job.part(0.9, 0.93).steps(landmarks)
        ]
        has_users = bool(call.text("USER_FIELD"))
        sights = [
            as_sight(each, labels[each.group], icons.get(each.group), own, has_users)
            for each, own in zip(landmarks, viewpoints)
        ]
        write_sights(call, read, landmarks, sights, icons, job.part(0.93, 0.94))
        write_viewpoints(call, read, landmarks, viewpoints, job.part(0.94, 0.95))
        if settings:
            photos = Photos(observations.longitude, observations.latitude, observations.user)
            region = next(iter(landmarks[0].region_tags), None)
            self.print_page(call, Page(settings, sights, photos, region))
