# The deck ends toward the sun, which shines in under it.
version: 1
sun: {azimuth_deg: 10, elevation_deg: 0.3}
camera: {position_m: [0, 30, 0], elevation_deg: 15, fov_x_deg: 75}
water: {type: sea}
clouds:
  - {type: stratocumulus, base_m: 2200, horizon_gap_deg: 3}
