"""The names by which fields are found unasked, in lower case and from the likeliest down."""

AZIMUTH_NAMES = ("azimuth", "direction", "bearing", "heading")
INDIVIDUAL_NAMES = ("individual", "animal")
#: Pairs of coordinates. The first kind say by themselves that they are degrees.
DEGREE_NAMES = (("longitude", "latitude"), ("lon", "lat"), ("long", "lat"), ("lng", "lat"))
COORDINATE_NAMES = (("x", "y"), ("easting", "northing"), ("utm_x", "utm_y"), ("utm_e", "utm_n"))
#: A layer with this field, whole or as a Shapefile cuts it, has its `azimuth` from true north.
CORRECTED_NAMES = ("north_ref_raw", "north_ref_")
