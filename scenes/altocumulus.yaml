# A mackerel sky.
version: 1
sun: {azimuth_deg: 60, elevation_deg: 45}
camera: {elevation_deg: 32}
clouds:
  - {type: altocumulus}
