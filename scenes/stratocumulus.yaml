# Stratocumulus against the light.
version: 1
sun: {azimuth_deg: 15, elevation_deg: 42}
camera: {elevation_deg: 19}
clouds:
  - {type: stratocumulus}
