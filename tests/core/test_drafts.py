from pathlib import Path

import pytest

from poi_density_plugin.core.drafts import Drafts, move_in


@pytest.mark.parametrize("failing", range(6))
def test_files_are_replaced_all_or_none(tmp_path, monkeypatch, failing):
    drafts, moves, replace = Drafts(), iter(range(99)), Path.replace
    folder = drafts.folder(tmp_path)
    for name in ("a.shp", "a.dbf", "a.qix"):
        (tmp_path / name).write_text("old")
    for name in ("a.shp", "a.dbf", "a.prj"):
        (folder / name).write_text("new")

    def held_open(source, target):
        if next(moves) == failing:
            raise PermissionError
        return replace(source, target)

    def state():
        return {path.name: path.read_text() for path in tmp_path.glob("a.*")}

    monkeypatch.setattr(Path, "replace", held_open)
    with pytest.raises(PermissionError):
        move_in(folder, [tmp_path / "a.qix"])
    assert state() == dict.fromkeys(["a.shp", "a.dbf", "a.qix"], "old")
    move_in(folder, [tmp_path / "a.qix"])
    drafts.discard()
    assert state() == dict.fromkeys(["a.shp", "a.dbf", "a.prj"], "new")
    assert len(list(tmp_path.iterdir())) == 3
