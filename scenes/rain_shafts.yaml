# A shower across a lake. It rains only under the towers, so the camera stays dry.
version: 1
sun: {azimuth_deg: 240, elevation_deg: 45}
camera: {position_m: [0, 3, 0], elevation_deg: 11, fov_x_deg: 60}
water: {type: lake}
weather: {intensity: 0.72, wind: {speed_m_s: 5, from_deg: 280}}
clouds:
  - type: cumulonimbus
    coverage: 0
    base_m: 1000
    thickness_m: 6500
    heroes:
      - {position_m: [-1500, -10000], width_m: 9000, seed: 2}
      - {position_m: [7000, -16000], width_m: 10000, seed: 5}
  - {type: cumulus, coverage: 0.3, base_m: 900, thickness_m: 2000}
