import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from poi_density_plugin.core.errors import (
    Cancelled,
    InputError,
    LimitError,
    MissingPackageError,
    OutputError,
)
from poi_density_plugin.core.job import SERIAL_JOB, Job, LoggedProgress
from poi_density_plugin.core.tourist.icons.features import features_or_reason
from poi_density_plugin.core.tourist.icons.files import file_stem, write_png
from poi_density_plugin.core.tourist.icons.matching import match
from poi_density_plugin.core.tourist.icons.run import Options, make_icons
from simulation import scenes


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """Three photos of one landmark, two of another, and one of a third."""
    folder = tmp_path_factory.mktemp("photos")
    return [path for seed in range(3) for path in scenes.write_photos(folder, seed, 3 - seed)]


class Recorder(LoggedProgress):
    def __init__(self, stop_at=2):
        self.fractions, self.stop_at = [0], stop_at

    def report(self, fraction):
        self.fractions.append(fraction)

    def is_cancelled(self):
        return self.fractions[-1] >= self.stop_at


def test_the_next_best_view_with_its_importance_credit_and_steps(paths, tmp_path):
    progress = Recorder()
    (icon,) = make_icons(
        [*paths, paths[0], None],
        users=list("abcdefgh"),
        importances=[2, 7, None, np.nan, 1, 1, 1, 1],
        credits=["A", "B", "C", "D", "E", "F", "A", None],
        folder=tmp_path / "new" / "folder",
        options=Options(size=64, view=2, keep_steps=True),
        job=Job(progress),
    )
    assert (icon.status, icon.view, icon.view_rows, icon.n_photos) == ("consensus", 2, (3, 4), 6)
    assert (icon.canonical, icon.credit) == (paths[3], "D; E")
    similarity = match(tuple(map(features_or_reason, paths[3:5]))).similarity
    assert icon.importance == pytest.approx(7 * 5 * similarity * (5 / 6) ** 0.5)
    assert sorted(icon.skipped.values()) == ["a copy of another photo", "no path"]
    assert cv2.imread(str(icon.icon), cv2.IMREAD_UNCHANGED).shape == (64, 64, 4)
    steps = {path.stem for path in icon.icon.parent.glob("*-steps/*.png")}
    assert {"2-consensus", "3-segments", "6-cutout", "view-1", "view-2"} < steps
    assert np.diff(progress.fractions).min() > -1e-9


def test_threads_change_nothing_and_a_missing_view_is_reported(paths, tmp_path):
    (first,), (second,) = (
        make_icons(paths[:2], folder=tmp_path, options=Options(view=3), job=job)
        for job in (SERIAL_JOB, Job(threads=3))
    )
    assert first == second
    assert list(tmp_path.iterdir()) == [first.icon]
    assert first.reason == "there is no view 3, so view 1 is drawn"


def test_groups_without_matches_or_photos_are_flagged(paths, tmp_path):
    faint = tmp_path / "no features.png"
    cv2.imwrite(str(faint), np.tile(np.arange(200, dtype=np.uint8), (100, 1)))
    single, plain, failed = make_icons(
        [paths[0], paths[3], faint, "gone.jpg"], ["a", "a", "b", None], folder=tmp_path
    )
    assert (single.status, single.n_views, single.importance) == ("single", 1, 0)
    assert "no two photos match" in single.reason
    assert single.icon.is_file() and plain.icon.is_file()
    assert (failed.status, failed.icon, failed.skipped) == ("failed", None, {3: "file not found"})


def test_a_large_group_is_sampled_across_photographers(paths, tmp_path):
    options = Options(max_photos=3)
    (icon,) = make_icons(paths, users=list("aaabbc"), folder=tmp_path, options=options)
    assert sorted("aaabbc"[row] for row in range(6) if row not in icon.skipped) == list("abc")


def test_names_stay_in_the_folder_and_never_collide():
    names = ["../../x", "/x", "C:\\x", "x", "X", "CON", "a\0b", "東京", "大阪", "", None, "n" * 999]
    stems = [file_stem(name, np.zeros((2, 2, 4), np.uint8)) for name in names]
    assert len(set(stems)) == len(names)
    assert all(stem.replace("-", "").isalnum() and stem.isascii() for stem in stems)
    assert max(map(len, stems)) < 60


def test_no_existing_file_is_replaced(tmp_path):
    (tmp_path / "a.png").write_text("mine")
    (tmp_path / "a-2.png").mkdir()
    (tmp_path / "a-3.png").symlink_to(tmp_path / "elsewhere")
    image = np.zeros((2, 2, 4), np.uint8)
    assert write_png(tmp_path, "a", image) == write_png(tmp_path, "a", image)
    assert (tmp_path / "a.png").read_text() == "mine"
    assert (tmp_path / "a-4.png").is_file() and not (tmp_path / "elsewhere").exists()


def test_bad_settings_are_refused(paths, tmp_path):
    for wrong, cause in (
        ({"size": 5}, "SIZE must be 16"),
        ({"view": 0}, "numbered from 1"),
        ({"group_views": {"a": 0}}, "numbered from 1"),
        ({"max_photos": 0}, "MAX_PHOTOS must be 1"),
    ):
        with pytest.raises(InputError, match=cause):
            Options(**wrong)
    with pytest.raises(LimitError, match="2000"):
        Options(max_photos=10**6)
    with pytest.raises(InputError, match="no group has that name"):
        make_icons(paths, folder=tmp_path, options=Options(group_views={"typo": 2}))
    with pytest.raises(InputError, match="one value for each"):
        make_icons(paths, ["a"], folder=tmp_path)
    with pytest.raises(InputError, match="not -1"):
        make_icons(paths[:1], importances=[-1], folder=tmp_path)
    with pytest.raises(OutputError, match="cannot be created"):
        make_icons(paths, folder=paths[0])


def test_a_cancel_leaves_no_icon(paths, tmp_path):
    with pytest.raises(Cancelled):
        make_icons(paths[:2], folder=tmp_path, job=Job(Recorder(stop_at=0.1)))
    assert not list(tmp_path.iterdir())


def test_without_opencv_the_error_says_how_to_get_it(paths, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    with pytest.raises(MissingPackageError, match="opencv"):
        make_icons(paths, folder=tmp_path)


def test_a_real_landmark_among_wrong_photos(real_data, tmp_path):
    right, wrong = (
        sorted((real_data / "landmark_photos" / name).iterdir())
        for name in ("sacre_coeur", "british_museum")
    )
    (icon,) = make_icons([*wrong[:2], *right[6:]], folder=tmp_path)
    assert Path(icon.canonical) in right and min(icon.view_rows) >= 2
    image = cv2.imread(str(icon.icon), cv2.IMREAD_UNCHANGED).astype(int)
    opaque = image[..., 3] > 127
    assert (image[..., 0] - image[..., 2] > 40)[opaque].mean() < 0.01, "blue sky is left"
    widths = opaque.sum(axis=1)
    assert widths[15] < 40 and widths[230] > 150, "a spire above a wide base"


def test_an_indoor_view_wins_only_if_too_few_other_photos_remain(tmp_path):
    inside, outside = (scenes.write_photos(tmp_path, seed, 4 - seed) for seed in range(2))
    indoor, options = [True] * 4 + [False] * 3, Options(size=32)
    (icon,) = make_icons([*inside, *outside], indoor=indoor, folder=tmp_path, options=options)
    assert icon.canonical in outside and icon.skipped == dict.fromkeys(range(4), "taken indoors")
    paths = [*inside, *outside[:2], "missing.jpg"]
    (icon,) = make_icons(paths, indoor=indoor, folder=tmp_path, options=options)
    assert icon.canonical in inside and list(icon.skipped) == [6]


def test_the_chosen_photo_is_drawn_even_if_it_is_indoors_or_matches_nothing(paths, tmp_path):
    def icon(wish, **more):
        options = Options(size=32, group_photos={"hall": wish} if wish else {})
        return make_icons(paths, ["hall"] * 6, folder=tmp_path, options=options, **more)[0]

    usual, other = icon(None), icon(Path(paths[4]).name)
    assert (other.status, other.canonical, other.view_rows) == ("consensus", paths[4], (4, 3))
    assert other.importance == usual.importance
    lone = icon(paths[5], indoor=[False] * 5 + [True])
    assert (lone.status, lone.canonical) == ("single", paths[5])
    with pytest.raises(InputError, match="has no photo"):
        icon("elsewhere.jpg")
