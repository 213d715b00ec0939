# A distant storm with its anvil, over small cumulus.
version: 1
atmosphere: {aerosol_optical_depth: 0.04}
sun: {azimuth_deg: 255, elevation_deg: 32}
camera: {position_m: [0, 60, 0], elevation_deg: 9, fov_x_deg: 46}
terrain: {type: hills, height_m: 260, valley_m: 1500, seed: 3, broadleaf: 0.6, hedges: 0.65}
weather: {intensity: 0.5, precipitation: {rate_mm_h: 12}, wetness: 0, puddles: 0}
clouds:
  - {type: cumulonimbus, coverage: 0, heroes: [{position_m: [-3000, -52000]}]}
  - {type: cumulus, coverage: 0.15, base_m: 1000, thickness_m: 3000, clearings: [{radius_m: 17000}]}
