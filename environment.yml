name: poi-density
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qgis=3.44
  - numpy
  - scipy
  - shapely>=2
  - pyproj
  - pandas
  - geopandas-base
  - rasterio
  - scikit-learn # the tests check our DBSCAN against it
  - opencv
  - pip
