# Cumulus where a mask was painted over the frame.
version: 1
sun: {azimuth_deg: 240, elevation_deg: 28}
camera: {elevation_deg: 16, fov_x_deg: 60}
clouds:
  - {type: cumulus, coverage: 0.3, thickness_m: 2500, mask: {file: maps/painted_clouds.png}}
