# The deck ends toward the sun, which shines in under it.
version: 1
sun: {azimuth_deg: 10, elevation_deg: 0.3}
camera: {position_m: [0, 30, 0], elevation_deg: 15, fov_x_deg: 75}
terrain: {type: hills, height_m: 60, seed: 6}
clouds:
  - {type: stratocumulus, base_m: 2200, seed: 3, horizon_gap_deg: 4}
