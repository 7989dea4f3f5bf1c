"""The QGIS side of preparing a field sheet."""
