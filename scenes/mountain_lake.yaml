# The last sun on the peaks across a calm lake.
version: 1
sun: {azimuth_deg: 170, elevation_deg: 2}
camera: {position_m: [0, 3, 0], azimuth_deg: 16, elevation_deg: 1.5, fov_x_deg: 42, exposure_compensation_ev: 0.5}
atmosphere: {aerosol_optical_depth: 0.05}
terrain: {type: mountains, seed: 2, valley_m: 1000}
water: {type: lake}
weather: {wind: {speed_m_s: 0.5}}
clouds:
  - {type: altocumulus, coverage: 0.3}
