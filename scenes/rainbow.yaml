# The low sun shines in under a shower that has just passed, and makes both bows where its rain falls.
version: 1
sun: {azimuth_deg: 205, elevation_deg: 16}
atmosphere: {aerosol_optical_depth: 0.05}
camera: {position_m: [0, 40, 0], azimuth_deg: -6, elevation_deg: 12, fov_x_deg: 72, exposure_compensation_ev: -0.5}
terrain: {type: hills, height_m: 120, broadleaf: 0.6, hedges: 0.65}
weather: {intensity: 0.58, precipitation: {rate_mm_h: 3}, wetness: 0, puddles: 0, wind: {speed_m_s: 4, from_deg: 230}}
clouds:
  - type: cumulonimbus
    coverage: 0
    base_m: 2000
    thickness_m: 6000
    scale: 0.6
    heroes: [{position_m: [-300, -5200], width_m: 8000, seed: 2}, {position_m: [-4000, -13000], width_m: 9000, seed: 5}]
