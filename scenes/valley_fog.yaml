# A sea of fog at sunrise, between the hills.
version: 1
sun: {azimuth_deg: 48, elevation_deg: 7}
camera: {position_m: [0, 420, 0], elevation_deg: -5}
terrain: {type: hills, height_m: 650, valley_m: 900, seed: 4}
fog:
  - {type: valley}
