# Hail bounces in the farmyard, caught by a fast shutter.
version: 1
scene: ../sequences/storm.yaml
frames: 1
time_of_day: "17:00"
camera: {position_m: [-5, 0.35, -6], azimuth_deg: 345, elevation_deg: 3, fov_x_deg: 45, shutter_deg: 20, f_stop: 4, focus_m: 3}
weather: {intensity: 0.9, precipitation: {hail: 0.7}}
clouds: [{type: nimbostratus, thickness_m: 1500}]
events: {lightning: []}
