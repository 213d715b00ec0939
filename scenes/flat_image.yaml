# A still, flat layer whose opacity is an image.
version: 1
sun: {azimuth_deg: 50, elevation_deg: 25}
camera: {elevation_deg: 22}
clouds:
  - {type: flat, density: 0.5, image: {file: maps/band.png, centre_m: [0, -11000], width_m: 26000}}
