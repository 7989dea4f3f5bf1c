"""All the maths: arrays in, arrays and shapely geometries out. Never imports QGIS."""
