# Haze under broken cloud, looking toward the sun. The shafts are the clouds' shadows in the air.
version: 1
sun: {azimuth_deg: 0, elevation_deg: 17}
camera: {elevation_deg: 14, fov_x_deg: 62}
atmosphere: {aerosol_optical_depth: 0.15}
clouds:
  - {type: cumulus, coverage: 0.55, base_m: 1500, seed: 7}
