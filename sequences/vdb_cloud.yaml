# One cloud from a .vdb file, which swells and turns as it crosses the sky.
version: 1
frames: 1-48
camera: {elevation_deg: 24, fov_x_deg: 50}
volumes:
  - {file: ../data/puff.vdb, extinction_per_m: 1}
tracks:
  volumes.0.position_m: {1: [-400, 0, -3600], 48: [400, 0, -3600]}
  volumes.0.rotation_deg: {1: [0, 0, 0], 48: [0, 20, 0]}
  volumes.0.scale: {1: 1, 48: 1.1}
