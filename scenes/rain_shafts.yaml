# Showers across a lake. It rains only under the towers, so the camera stays dry.
version: 1
sun: {azimuth_deg: 285, elevation_deg: 48}
atmosphere: {aerosol_optical_depth: 0.04}
camera: {position_m: [0, 3, 0], elevation_deg: 9, fov_x_deg: 55}
water: {type: lake}
weather: {intensity: 0.62, wind: {speed_m_s: 6, from_deg: 280}}
clouds:
  - type: cumulonimbus
    coverage: 0
    base_m: 1200
    thickness_m: 5500
    scale: 0.6
    heroes:
      - {position_m: [-1300, -8500], width_m: 5500, seed: 2}
      - {position_m: [4200, -12500], width_m: 6000, seed: 5}
  - {type: cumulus, coverage: 0.3, base_m: 1200, thickness_m: 2000}
