# A log cabin in deep snow under the aurora, with icicles on its eaves and footprints that lead to its door.
version: 1
scene: aurora.yaml
camera: {position_m: [7, 2, 0], azimuth_deg: 312, elevation_deg: 13, fov_x_deg: 85, ev100: -3.5}
aurora: {intensity: 0.75}
moon: {azimuth_deg: 60, elevation_deg: 22, age_days: 10}
terrain: {type: hills, valley_m: 50, height_m: 200, seed: 3}
weather: {temperature_c: -14, snow_cover: 1, snow_depth_m: 0.3, icicles_m: 0.7, wind: {speed_m_s: 1}}
objects:
  - {name: cabin, box_m: [[-5.9, 0, -14.9], [-0.1, 2.7, -10.1]], material: &boards {color: [0.06, 0.045, 0.035], pattern: planks}}
  - {name: logs, file: models/log.obj, scale: [6.7, 0.29, 0.27], position_m: [-3, 0.13, -10.13], repeat: &courses {count: 10, step_m: [0, 0.27, 0]}, material: &timber {color: [0.075, 0.06, 0.048], pattern: planks, pattern_scale: 0.8}}
  - {file: models/log.obj, scale: [5.7, 0.29, 0.27], rotation_deg: [0, 90, 0], position_m: [-0.13, 0.26, -12.5], repeat: *courses, material: *timber}
  - {file: models/log.obj, scale: [5.7, 0.29, 0.27], rotation_deg: [0, 90, 0], position_m: [-5.87, 0.26, -12.5], repeat: *courses, material: *timber}
  - {name: purlins, file: models/log.obj, scale: [6.1, 0.22, 0.22], rotation_deg: [0, 90, 0], position_m: [-3, 4.33, -12.5], repeat: {count: 3, step_m: [1.45, -0.9, 0]}, material: *timber}
  - {file: models/log.obj, scale: [6.1, 0.22, 0.22], rotation_deg: [0, 90, 0], position_m: [-4.45, 3.43, -12.5], repeat: {step_m: [-1.45, -0.9, 0]}, material: *timber}
  - {name: gable, file: models/gable.obj, position_m: [-3, 2.7, -12.55], material: {color: [0.08, 0.06, 0.045], pattern: planks}}
  - {name: roof, box_m: [[-4.2, -0.08, -3.1], [0.02, 0.08, 3.1]], rotation_deg: [0, 0, 32], position_m: [-3, 4.55, -12.5], material: *boards}
  - {box_m: [[-0.02, -0.08, -3.1], [4.2, 0.08, 3.1]], rotation_deg: [0, 0, -32], position_m: [-3, 4.55, -12.5], material: *boards}
  - {name: chimney, box_m: [[-2.3, 3, -13.3], [-1.6, 5.2, -12.6]], material: {color: [0.13, 0.1, 0.085], pattern: bricks}}
  - {name: door, box_m: [[-5, 0, -10], [-4.05, 2.1, -9.95]], material: *boards}
  - {name: pane, box_m: [[-2.7, 1.1, -10], [-1.1, 2.1, -9.985]], material: {color: 0.01, roughness: 0.05, max_snow: 0}}
  - {name: window frame, box_m: [[-2.75, 1, -10], [-1.05, 1.1, -9.88]], repeat: {step_m: [0, 1.1, 0]}, material: &trim {color: 0.5, pattern: mottled}}
  - {box_m: [[-2.72, 1.1, -10], [-2.64, 2.1, -9.93]], repeat: {count: 3, step_m: [0.78, 0, 0]}, material: *trim}
  - {box_m: [[-2.7, 1.7, -10], [-1.1, 1.74, -9.94]], material: *trim}
  - {name: step, box_m: [[-0.1, 0, -15], [0.62, 0.2, -10]], material: *boards}
  - {name: firewood, file: models/log.obj, scale: [0.5, 0.17, 0.19], position_m: [0.3, 0.28, -11], repeat: {count: 14, step_m: [0.003, 0, -0.2]}, material: &split {color: [0.13, 0.1, 0.07], pattern: planks, pattern_scale: 0.4}}
  - {file: models/log.obj, scale: [0.55, 0.22, 0.24], rotation_deg: [20, 4, 0], position_m: [0.28, 0.46, -11.1], repeat: {count: 10, step_m: [0.005, 0, -0.26]}, material: *timber}
  - {file: models/log.obj, scale: [0.48, 0.12, 0.15], rotation_deg: [50, -5, 0], position_m: [0.32, 0.62, -11.5], repeat: {count: 11, step_m: [-0.006, 0, -0.16]}, material: *split}
  - {name: fence, file: models/log.obj, scale: [2.3, 0.15, 0.15], rotation_deg: [2, 0, 88], position_m: [-16, 0, -9], repeat: {count: 5, step_m: [1.9, 0.02, 0]}, material: *timber}
  - {file: models/log.obj, scale: [8.3, 0.11, 0.11], rotation_deg: [0, 0, 0.6], position_m: [-12.1, 0.55, -8.88], repeat: {step_m: [0.1, 0.4, 0]}, material: *timber}
lamps:
  - {type: area, position_m: [-1.9, 1.6, -9.98], look_at_m: [-1.9, 1.6, 0], size_m: [1.5, 1], luminance_cd_m2: 0.15, temperature_k: 1900}
  - {position_m: [-3.6, 2.2, -9.75], intensity_cd: 0.2, temperature_k: 2100}
trails:
  - {points: [{at_m: [6, 0]}, {at_m: [1, -3.2]}, {at_m: [-2.8, -6]}, {at_m: [-4.5, -9.5]}], width_m: 0.17, stride_m: 0.55}
