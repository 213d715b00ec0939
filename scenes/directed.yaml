# A sky laid out by hand: a hero in a clearing, a bank to the right, and warm altocumulus in a painted band.
version: 1
sun: {azimuth_deg: 250, elevation_deg: 14}
camera: {position_m: [0, 30, 0], elevation_deg: 16, fov_x_deg: 65}
terrain: {type: hills, height_m: 240, valley_m: 1500, seed: 6, broadleaf: 0.6, hedges: 0.65}
clouds:
  - type: cumulus
    coverage: 0.25
    toward: {bearing_deg: 90, distance_m: 6000}
    clearings: [{centre_m: [-1000, -4000], radius_m: 4500}]
    heroes: [{position_m: [-2200, -9000], width_m: 4400, height_m: 2600, seed: 2}]
    shadow_strength: 0.6
  - type: altocumulus
    coverage: 0.95
    scale: 0.7
    density: 0.5
    tint: [1.05, 0.97, 0.9]
    coverage_map: {file: maps/band.png, centre_m: [0, -9000], width_m: 36000}
