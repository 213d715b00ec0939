# Lenses of altocumulus, on the crests of mountain waves.
version: 1
atmosphere: {aerosol_optical_depth: 0.04}
sun: {azimuth_deg: 290, elevation_deg: 0}
camera: {position_m: [0, 300, 0], elevation_deg: 12, fov_x_deg: 55}
terrain: {type: mountains, seed: 3}
clouds:
  - {type: altocumulus, species: lenticularis, base_m: 5000, coverage: 0.2, scale: 1.5, stretch: 1.6, axis_deg: 80, seed: 2}
