# Cumulus over a lake, from afternoon to sunset. `welkin render` with no file renders this.
version: 1
frames: 1-4
render: {size: [640, 360], samples: 4}
location: {latitude_deg: 42.44, longitude_deg: -76.48, date: 2013-05-27, time_zone: America/New_York}
camera: {position_m: [0, 6, 0], azimuth_deg: 15, elevation_deg: 13, fov_x_deg: 62, shutter_deg: 0}
atmosphere: {aerosol_optical_depth: 0.05}
water: {type: lake, waves: 0.25}
clouds:
  - type: cumulus
    coverage: 0.15
    base_m: 1300
    thickness_m: 2200
    seed: 4
    heroes: [{pixel: {x: 350, y: 170}, height_m: 4500, seed: 2}]
tracks:
  time_of_day: {1: "17:00", 2: "19:15", 3: "20:10", 4: "20:32"}
  cloud_phase: {1: 0, 4: 240}
