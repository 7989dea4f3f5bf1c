"""Getting a layer to its destination, where what was there stays whole until the run is done."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from qgis.core import (
    QgsDataSourceUri,
    QgsFeature,
    QgsFeatureSink,
    QgsFields,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt import sip

from ...core.drafts import move_in, require_room
from ...core.files import writing
from ...core.job import SERIAL_JOB, Job
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs.layers import STEP
from ..styles.apply import Style, style_output
from .contents import SHEETS, Contents, fitted
from .databases import DATABASES, is_database, replace_table
from .destinations import is_temporary, output_driver, output_file

#: The files of a Shapefile. An old index or CRS must not outlive the rest.
SHAPEFILE = (".shp", ".shx", ".dbf", ".prj", ".qpj", ".cpg", ".qix", ".sbn", ".sbx")


def write_output(call: Call, name: str, contents: Contents, style: Style | None, job: Job) -> None:
    job.check()
    place, driver = output_file(call, name), output_driver(call, name)
    definition = _definition(call, name)
    if is_temporary(call, name):
        _write_directly(call, name, contents, style, job)
    elif place is None or definition.useRemapping() or (place[1] and driver not in DATABASES):
        # A server's table, or rows to append: there is no draft, so it comes last and runs through.
        call.drafts.when_whole(partial(_write_directly, call, name, contents, style, SERIAL_JOB))
    else:
        contents = fitted(call, name, contents, driver)
        style = None if driver in (*SHEETS, "GPX") else style
        _write_file(call, name, contents, style, job, *place)


def _definition(call: Call, name: str) -> QgsProcessingOutputLayerDefinition:
    value = call.parameters[name]
    is_defined = isinstance(value, QgsProcessingOutputLayerDefinition)
    return value if is_defined else QgsProcessingOutputLayerDefinition()


def _write_directly(
    call: Call, name: str, contents: Contents, style: Style | None, job: Job
) -> None:
    with _writing(name):
        sink, call.results[name] = call.algorithm.parameterAsSink(
            call.parameters, name, call.context, _fields(contents), contents.wkb_type, contents.crs
        )
        _fill(sink, contents, job)
    style_output(call, name, style)


def _write_file(
    call: Call, name: str, contents: Contents, style: Style | None, job: Job, path: Path, table: str
) -> None:
    driver, folder = output_driver(call, name), call.drafts.folder(path.parent)
    target = str(folder / path.name)
    if table:
        uri = QgsDataSourceUri(call.destination(name).partition(":")[2])
        uri.setDatabase(target)
        target = f"ogr:{uri.uri()}"
    outdated = [path.with_suffix(ending) for ending in SHAPEFILE if driver == "ESRI Shapefile"]
    if outdated and contents.wkb_type == QgsWkbTypes.Type.NoGeometry:
        path = path.with_suffix(".dbf")
    if driver == "GPX" and contents.wkb_type != QgsWkbTypes.Type.Point:
        table = "tracks"
    with _writing(path):
        options = _definition(call, name).createOptions
        sink, written = QgsProcessingUtils.createFeatureSink(
            target, call.context, _fields(contents), contents.wkb_type, contents.crs, options
        )
        expected = _fill(sink, contents, job)
        if not table and not (folder / path.name).exists():  # QGIS writes x.json as x.json.geojson
            Path(written).replace(folder / path.name)
        require_room(folder)
        # A file's last transaction ends on closing, where QGIS reports no error.
        can_check = expected and driver != "PGDUMP"  # which GDAL cannot read
        if can_check and _count(_source(folder / path.name, table)) < expected:
            raise OSError(tr("rows are missing from it. Is the disk full?"))

    def publish() -> None:
        own = table
        with _writing(path):
            if driver in DATABASES and is_database(path):
                own = replace_table(path, folder / path.name) or table
            else:
                journals = [Path(f"{path}-{end}") for end in ("wal", "shm") if driver in DATABASES]
                move_in(folder, outdated + journals)
        call.results[name] = _source(path, own)
        _load_on_completion(call, name)
        style_output(call, name, style)

    call.drafts.when_whole(publish)


def _source(path: Path, table: str) -> str:
    return f"{path}|layername={table}" if table else str(path)


def _count(source: str) -> int:
    layer = QgsVectorLayer(source, "", "ogr", QgsVectorLayer.LayerOptions(False))
    try:
        return layer.featureCount()
    finally:
        sip.delete(layer)  # Windows moves no file that is open


def _load_on_completion(call: Call, name: str) -> None:
    definition = _definition(call, name)
    if definition.destinationProject is not None:
        title = definition.destinationName or call.algorithm.parameterDefinition(name).description()
        details = QgsProcessingContext.LayerDetails(
            title, definition.destinationProject, name, QgsProcessingUtils.LayerHint.Vector
        )
        call.context.addLayerToLoadOnCompletion(call.results[name], details)


@contextmanager
def _writing(what: Path | str) -> Iterator[None]:
    with writing(what):
        try:
            yield
        except QgsProcessingException as error:
            raise OSError(str(error)) from None


def _fields(contents: Contents) -> QgsFields:
    fields = QgsFields()
    for field in contents.fields:
        fields.append(field)
    return fields


def _fill(sink: QgsFeatureSink, contents: Contents, job: Job) -> int:
    """Write and close. Returns how many rows any format keeps: some drop those without a shape."""
    feature, is_bare = (
        QgsFeature(_fields(contents)),
        contents.wkb_type == QgsWkbTypes.Type.NoGeometry,
    )
    kept = 0
    try:
        for done, (geometry, attributes) in enumerate(contents.records):
            if not done % STEP:
                job.report(min(done / contents.size, 1))
            feature.setGeometry(geometry)
            feature.setAttributes(attributes)
            if not sink.addFeature(feature, QgsFeatureSink.Flag.FastInsert):
                raise OSError(sink.lastError())
            kept += is_bare or not geometry.isNull()
        if not sink.flushBuffer():
            raise OSError(sink.lastError())
    finally:
        sip.delete(sink)  # it writes its file out when destroyed, which must not wait for Python
    return kept
