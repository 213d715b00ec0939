# A low grey sheet.
version: 1
sun: {azimuth_deg: 20, elevation_deg: 30}
camera: {elevation_deg: 15}
clouds:
  - {type: stratus}
fog:
  - {type: height, visibility_m: 9000, depth_m: 200}
