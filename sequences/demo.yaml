# Cumulus drifting into a sunset. `welkin render` with no file renders this.
version: 1
frames: 1-4
render: {size: [640, 360], samples: 8}
location: {latitude_deg: 42.44, longitude_deg: -76.48, date: 2013-05-27, time_zone: America/New_York}
camera: {azimuth_deg: 275, elevation_deg: 15, fov_x_deg: 62}
atmosphere: {aerosol_optical_depth: 0.05}
clouds:
  - {type: cumulus, coverage: 0.2, base_m: 1300, thickness_m: 2200, seed: 4}
tracks:
  time_of_day: {1: "17:00", 2: "19:15", 3: "20:00", 4: "20:28"}
  cloud_phase: {1: 0, 4: 450}
