# A watery sun.
version: 1
sun: {azimuth_deg: 8, elevation_deg: 24}
camera: {elevation_deg: 16}
clouds:
  - {type: altostratus}
