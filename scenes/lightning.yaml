# One flash over a lake at the end of dusk. Only its frame is given, so it strikes in view.
version: 1
sun: {azimuth_deg: 330, elevation_deg: -6}
moon: none
camera: {position_m: [0, 4, 0], elevation_deg: 8, fov_x_deg: 55, ev100: 4.5}
terrain: {type: hills, height_m: 200}
water: {type: lake}
weather: {intensity: 0.55, wind: {speed_m_s: 2}}
clouds:
  - {type: cumulonimbus, coverage: 0.7, base_m: 1500, thickness_m: 8000, seed: 4}
  - {type: cumulus, coverage: 0.15, base_m: 700, thickness_m: 600}
events:
  lightning:
    - {frame: 1, seed: 4}
