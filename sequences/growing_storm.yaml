# A time-lapse: one cumulus towers, freezes and spreads its anvil.
version: 1
frames: 1-240
sun: {azimuth_deg: 268, elevation_deg: 20}
atmosphere: {aerosol_optical_depth: 0.04}
camera: {position_m: [0, 60, 0], elevation_deg: 11, fov_x_deg: 54}
terrain: {type: hills, height_m: 260, valley_m: 1500, seed: 7, broadleaf: 0.6, hedges: 0.65}
weather: {wind: {speed_m_s: 1.5}}
clouds:
  - {type: cumulonimbus, coverage: 0, heroes: [{position_m: [-7000, -40000], seed: 3}]}
  - {type: cumulus, coverage: 0.12, base_m: 1000, thickness_m: 2400, clearings: [{radius_m: 12000}]}
tracks:
  cloud_phase: {1: 0, 240: 2400}
  clouds.0.heroes.0.age: {1: 0.08, 240: 0.68}
