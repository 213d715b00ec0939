# Towering cumulus, seen across a clearing.
version: 1
atmosphere: {aerosol_optical_depth: 0.04}
sun: {azimuth_deg: 280, elevation_deg: 28}
camera: {position_m: [0, 30, 0], elevation_deg: 15, fov_x_deg: 55}
terrain: {type: hills, height_m: 220, valley_m: 1800, seed: 2, broadleaf: 0.6, hedges: 0.65}
clouds:
  - type: cumulus
    coverage: 0.25
    thickness_m: 4200
    clearings: [{radius_m: 8000}]
    heroes: [{position_m: [1500, -12000], width_m: 5600, seed: 1}]
