# Fields, hedges and woods from a hilltop, on a summer afternoon.
version: 1
sun: {azimuth_deg: 95, elevation_deg: 27}
camera: {position_m: [0, 230, 0], elevation_deg: -2, fov_x_deg: 50, exposure_compensation_ev: 0.5}
terrain: {type: hills, height_m: 220, valley_m: 900, forest: 0.36, broadleaf: 0.8, hedges: 0.7}
clouds:
  - {type: cumulus, coverage: 0.2, thickness_m: 800, seed: 2}
