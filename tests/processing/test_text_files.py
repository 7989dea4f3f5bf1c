"""A NUL byte in a text table is an error, and never a bearing that is lost or cut short."""

import pytest
from qgis.core import QgsProcessingException, QgsVectorLayer

from tests.processing.driving import TEMPORARY, records, run
from tests.processing.test_prepare_bearings import SHEET, TUTORIAL, essence, prepare


def delimited(path, options):
    return QgsVectorLayer(f"{path.as_uri()}?{options}", "table", "delimitedtext")


@pytest.mark.parametrize("cell", [b"5\x005", b"55\0", b"\x0055"])
def test_a_nul_byte_in_a_sheet_is_named_with_its_line(tmp_path, cell):
    path = tmp_path / "sheet.csv"
    path.write_bytes(SHEET.read_bytes().replace(b"Ridge,55", b"Ridge," + cell, 1))
    for sheet in (str(path), delimited(path, "geomType=none")):
        with pytest.raises(QgsProcessingException, match=r"INPUT: line 3 of sheet\.csv .* NUL"):
            prepare(**{**TUTORIAL, "INPUT": sheet})


def test_locate_refuses_one_too(tmp_path):
    path = tmp_path / "points.csv"
    rows = b"x,y,azimuth\n10,50,45\n10.01,50,315\n10.005,50.01,1%s80\n"
    options = "xField=x&yField=y&crs=EPSG:4326"
    path.write_bytes(rows % b"")
    found = run("locate", INPUT=delimited(path, options), ESTIMATES=TEMPORARY)
    assert records(found["ESTIMATES"])[0]["n_obs"] == 3
    path.write_bytes(rows % b"\0")
    with pytest.raises(QgsProcessingException, match=r"line 4 of points\.csv"):
        run("locate", INPUT=delimited(path, options), ESTIMATES=TEMPORARY)


def test_padding_and_utf16_that_qgis_reads_well_give_the_clean_result(tmp_path):
    padded, wide = tmp_path / "padded.csv", tmp_path / "wide.csv"
    padded.write_bytes(SHEET.read_bytes() + bytes(100))
    wide.write_text(SHEET.read_text("utf-8"), "utf-16")
    clean = essence(prepare(**TUTORIAL)[0])
    for sheet in (str(padded), delimited(wide, "geomType=none&encoding=UTF-16")):
        assert essence(prepare(**{**TUTORIAL, "INPUT": sheet})[0]) == clean
