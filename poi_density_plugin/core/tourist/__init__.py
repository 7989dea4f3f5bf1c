"""Tourist maps from tagged photos (Chen et al. 2009).

The constants that are marked as fitted were chosen on Dresden's photos and on simulated cities.
"""
