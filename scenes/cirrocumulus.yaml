# High, fine ripples.
version: 1
sun: {azimuth_deg: 70, elevation_deg: 45}
camera: {elevation_deg: 42}
clouds:
  - {type: cirrocumulus, seed: 3}
