# From noon to a moonless night in one metered shot. A young moon sets after the sun.
version: 1
frames: 1-480
location: {latitude_deg: 45, longitude_deg: 0, date: 2025-04-01}
camera: {azimuth_deg: 280, elevation_deg: 20, fov_x_deg: 80}
clouds: [{type: cumulus, coverage: 0.18}]
tracks:
  time_of_day: {1: "12:00", 100: "17:45", 360: "20:15", 480: "24:00"}
  cloud_phase: {1: 0, 480: 2400}
