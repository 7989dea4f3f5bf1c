"""The QGIS shell: parameters, layers in and out, and styles. It holds no maths."""
