# A mackerel sky.
version: 1
sun: {azimuth_deg: 75, elevation_deg: 45}
camera: {elevation_deg: 32}
clouds:
  - {type: altocumulus, coverage: 0.85, seed: 3}
