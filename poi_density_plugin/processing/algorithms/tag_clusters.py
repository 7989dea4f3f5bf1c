from __future__ import annotations

from ..framework import parameters as p
from ..framework.algorithm import Algorithm
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed
from ..tourist import parameters as tagged


class TagClusters(Algorithm):
    NAME = "tagclusters"
    GROUP = "tourist"
    TAGS = "landmark,poi,cluster,k-means,tf-idf,flickr,keywords,hashtags,photos"

    def displayName(self) -> str:
        return tr("Find landmarks from tags")

    def shortHelpString(self) -> str:
        return tr(
            "Finds, names and ranks the places that many people photograph and tag alike. Tags "
            "that are used all over town, such as its name or a camera brand, name nothing.\n"
            "No bearings are needed. Where the layer has them, each landmark is put on its "
            "subject rather than where the photographers stood."
        )

    def declare(self) -> list[p.Parameter]:
        return [
            *tagged.photos(),
            *tagged.advanced(),
            p.sink("OUTPUT", tr("Landmarks"), tr("A point for each, best first."), p.POINTS),
            p.sink(
                "MEMBERS",
                tr("Photos of the landmarks"),
                tr("The rows that belong to a landmark, with its group and importance."),
                p.POINTS,
                usual=False,
            ),
            observed.rejected(),
        ]

    def execute(self, call: Call) -> None:
        from ..styles.landmarks import landmarks_style
        from ..tourist.landmark_layers import read_landmarks, write_landmarks, write_members

        read, landmarks = read_landmarks(call, call.job.part(0, 0.8))
        write_landmarks(call, read, landmarks, {}, landmarks_style, call.job.part(0.8, 0.82))
        write_members(call, read, landmarks, call.job.part(0.82, 1))
