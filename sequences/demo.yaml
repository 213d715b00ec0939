# Cumulus drifting into a sunset. `welkin render` with no file renders this.
version: 1
frames: 1-4
render: {size: [640, 360], quality: draft}
location: {latitude_deg: 42.44, longitude_deg: -76.48, date: 2013-05-27, time_zone: America/New_York}
camera: {azimuth_deg: 285, elevation_deg: 14, fov_x_deg: 65}
clouds:
  - {type: cumulus, coverage: 0.35}
tracks:
  time_of_day: {1: "18:30", 4: "20:20"}
  cloud_phase: {1: 0, 4: 600}
