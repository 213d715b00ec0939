# A sea of fog at sunrise, from a hill.
version: 1
sun: {azimuth_deg: 48, elevation_deg: 7}
camera: {position_m: [0, 330, 0], elevation_deg: -7}
fog:
  - {type: valley}
