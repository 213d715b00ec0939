# Five hours in ten seconds: rain turns to snow, which settles round a shelter while a ball rolls through it.
version: 1
frames: 1-240
location: {latitude_deg: 47, longitude_deg: 8, date: 2025-11-20}
camera: {position_m: [4.5, 1.7, 5.5], look_at_m: [0, 0.9, 0], fov_x_deg: 62, f_stop: 2.8}
terrain: {type: hills, valley_m: 60, seed: 2}
clouds:
  - {type: altostratus}
fog:
  - {type: height, visibility_m: 900}
weather: {intensity: 0.65, wind: {speed_m_s: 2, from_deg: 300}}
objects:
  - {name: yard, plane_m: [12, 12], material: {color: 0.2, pattern: paving}}
  - {name: roof, box_m: [[-2.2, 2.2, -1.6], [1.2, 2.3, 1.1]], material: &wood {color: [0.16, 0.1, 0.06], pattern: planks}}
  - {box_m: [[-2, 0, -1.45], [-1.88, 2.2, -1.33]], repeat: &posts {step_m: [2.9, 0, 0]}, material: &post {color: [0.13, 0.09, 0.06], pattern: mottled, pattern_scale: 0.4}}
  - {box_m: [[-2, 0, 0.83], [-1.88, 2.2, 0.95]], repeat: *posts, material: *post}
  - {name: crate, box_m: [[2, 0, -1.6], [2.8, 0.6, -0.9]], material: *wood}
  - {name: ball, sphere: {centre_m: [0, 0.25, 0], radius_m: 0.25}, material: {color: [0.6, 0.04, 0.03], roughness: 0.3, max_snow: 0}}
masks:
  - {type: ellipse, centre_m: [1.6, -3.4], size_m: [0.9, 0.9], softness_m: 0.3, max_wetness: 1}   # a warm drain
tracks:
  time_of_day: {1: "09:00", 240: "14:00"}
  weather.temperature_c: {1: 4, 50: -2}
  objects.5.position_m: {100: [-3, 0, 3], 125: [3.2, 0, 1.4]}
