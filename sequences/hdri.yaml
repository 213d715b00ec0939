# An animated light probe with no sun's disc. The JSON file beside each frame has the sun, for a lamp to take its place.
version: 1
frames: 1001-1096
location: {latitude_deg: 48.1, longitude_deg: 11.6, date: 2025-09-10, time_zone: Europe/Berlin}
render: {size: [4096, 2048], sun_disc: false, sidecar: true, below_horizon: ground}
camera: {projection: latlong, ev100: 14}
ground: {albedo: 0.18}
weather: {type: partly_cloudy}
tracks:
  time_of_day: {1001: "16:30", 1096: "17:00"}
  cloud_phase: {1001: 0, 1096: 1800}
