# Mares' tails.
version: 1
sun: {azimuth_deg: 80, elevation_deg: 35}
camera: {elevation_deg: 35}
clouds:
  - {type: cirrus, species: uncinus, coverage: 0.4}
