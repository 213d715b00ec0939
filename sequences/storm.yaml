# A fair afternoon over a farmyard builds to a night thunderstorm. The clouds race until dusk, and the rain falls at its own speed.
version: 1
frames: 1-480
location: {latitude_deg: 42.4, longitude_deg: -76.5, date: 2024-07-10, time_zone: America/New_York}
moon: none
camera: {position_m: [0, 1.5, 0], azimuth_deg: 0, elevation_deg: 11, fov_x_deg: 62, metering: {min_ev100: 2.5}}
look: {bloom: {strength: 0.01, size: 0.08}}
terrain: {type: hills, valley_m: 90, height_m: 130, seed: 3, broadleaf: 0.6}
weather: {wind: {from_deg: 285}, precipitation: {size: 1.5, brightness: 1.5}}
objects:
  - {name: yard, plane_m: [70, 34], position_m: [0, 0.01, -12], material: {color: 0.07, pattern: mottled}}
  - {name: lane, plane_m: [4, 60], position_m: [4, 0.01, -59], material: {color: 0.07, pattern: mottled}}
  - {name: barn, box_m: [[-11, 0, -21], [-5, 2.7, -16]], material: &timber {color: [0.16, 0.045, 0.03], pattern: planks}}
  - {name: gable, file: ../scenes/models/gable.obj, position_m: [-8, 2.7, -18.5], material: *timber}
  - {name: roof, box_m: [[-4.2, -0.06, -3.1], [0.02, 0.06, 3.1]], rotation_deg: [0, 0, 32], position_m: [-8, 4.55, -18.5], material: &tin {color: 0.09, roughness: 0.4, pattern: planks}}
  - {box_m: [[-0.02, -0.06, -3.1], [4.2, 0.06, 3.1]], rotation_deg: [0, 0, -32], position_m: [-8, 4.55, -18.5], material: *tin}
  - {name: doors, box_m: [[-9.4, 0, -16], [-8.03, 2.3, -15.94]], repeat: {step_m: [1.43, 0, 0]}, material: &boards {color: [0.07, 0.055, 0.04], pattern: planks}}
  - {name: door frame, box_m: [[-9.55, 0, -16], [-9.4, 2.3, -15.9]], repeat: {step_m: [2.95, 0, 0]}, material: &trim {color: 0.45, pattern: mottled}}
  - {box_m: [[-9.6, 2.3, -16], [-6.4, 2.45, -15.88]], material: *trim}
  - {name: fence, box_m: [[6.5, 0, -29.1], [6.62, 1.25, -28.98]], repeat: &right {count: 12, step_m: [2.4, 0, 0]}, material: *boards}
  - {box_m: [[6.4, 0.5, -28.98], [35, 0.6, -28.94]], repeat: &rails {step_m: [0, 0.5, 0]}, material: *boards}
  - {box_m: [[-25, 0, -29.1], [-24.88, 1.25, -28.98]], repeat: *right, material: *boards}
  - {box_m: [[-25, 0.5, -28.98], [1.6, 0.6, -28.94]], repeat: *rails, material: *boards}
  - {name: pole, box_m: [[5.4, 0, -13.1], [5.58, 6, -12.92]], material: *boards}
  - {name: lamp arm, box_m: [[4.4, 5.14, -13.1], [5.4, 5.2, -12.9]], material: {color: 0.03, roughness: 0.4}}
  - {name: wire, box_m: [[-12, -0.006, -0.006], [0, 0.006, 0.006]], rotation_deg: [0, -14, 13], position_m: [5.5, 5.8, -13], material: {color: 0.02}}
lamps:
  - {type: spot, position_m: [4.6, 5.03, -13], cone_deg: 170, temperature_k: 3000, radius_m: 0.09}
  - {type: spot, position_m: [-8, 3, -15.7], cone_deg: 170, temperature_k: 2500, radius_m: 0.05}
drips:
  - {from_m: [5.5, 5.78, -13], to_m: [-4.5, 3.4, -15.5], spacing_m: 0.6}
tracks:
  time_of_day: {1: "16:00", 200: "19:00", 330: "21:00", 380: "21:50"}
  cloud_phase:
    - {frame: 1, value: 0, ease: smooth}
    - {frame: 200, value: 1800, ease: smooth}
    - {frame: 380, value: 2700}
  weather.intensity: {1: 0.16, 90: 0.24, 190: 0.4, 270: 0.62, 380: 0.85}
  camera.exposure_compensation_ev: {130: 0, 190: 1.3, 300: 1.3, 380: 0}
  weather.wind.speed_m_s: {1: 3, 380: 8}
  weather.lightning_per_minute: {280: 0, 380: 15}
  lamps.0.flux_lm: {290: 0, 296: 2500}
  lamps.1.flux_lm: {290: 0, 296: 250}
events:
  lightning:
    - {frame: 320, kind: hidden}
    - {frame: 356, kind: cloud, strokes: 3}
    - {frame: 400, strokes: 2}
    - {frame: 440, from_m: [330, 900, -1050], to_m: [130, 30, -900], strokes: 4, seed: 7}
