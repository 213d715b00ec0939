# Lenses of altocumulus, on the crests of mountain waves.
version: 1
atmosphere: {aerosol_optical_depth: 0.04}
sun: {azimuth_deg: 265, elevation_deg: 9}
camera: {elevation_deg: 17, fov_x_deg: 55}
clouds:
  - {type: altocumulus, species: lenticularis, coverage: 0.25, stretch: 2, axis_deg: 350, seed: 5}
