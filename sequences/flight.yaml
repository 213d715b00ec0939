# Ten seconds at 180 m/s, between the towers and into one.
version: 1
frames: 1-240
handles: 8 # More frames at each end, for the edit.
sun: {azimuth_deg: 110, elevation_deg: 30}
camera: {elevation_deg: -2, fov_x_deg: 70, exposure_compensation_ev: -0.5}
clouds:
  - type: cumulus
    coverage: 0.3
    thickness_m: 2500
    clearings: [{centre_m: [0, -600], radius_m: 1200}]
    heroes: [{position_m: [500, -2500], width_m: 2400, height_m: 1300}]
  - {type: cirrus, species: fibratus, coverage: 0.3}
tracks:
  camera.position_m: {1: [0, 1900, 0], 240: [100, 1750, -1800]}
  camera.roll_deg: {1: -5, 240: 4}
