# A low grey sheet.
version: 1
sun: {azimuth_deg: 20, elevation_deg: 30}
camera: {position_m: [0, 20, 0], elevation_deg: 15}
terrain: {type: hills, height_m: 420, valley_m: 700, seed: 4, broadleaf: 0.6, hedges: 0.65}
clouds:
  - {type: stratus}
fog:
  - {type: height, visibility_m: 9000, depth_m: 200}
