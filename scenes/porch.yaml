# A downpour at night, from under a roof. A lamp behind the rain lights its streaks, its splashes and the drips.
version: 1
sun: {elevation_deg: -6}
camera: {position_m: [0, 0.9, 0], elevation_deg: 0, fov_x_deg: 68, ev100: 2, f_stop: 4, focus_m: 4}
weather: {intensity: 0.8, wind: {speed_m_s: 3, from_deg: 290}}
clouds: [{type: nimbostratus}]
objects:
  - {name: roof, box_m: [[-4, 2.05, -3.2], [4, 2.2, 2]], material: &wood {color: [0.14, 0.09, 0.05], pattern: planks}}
  - {name: posts, box_m: [[-1.4, 0, -3], [-1.28, 2.05, -2.88]], repeat: {step_m: [3.1, 0, 0]}, material: *wood}
  - {name: yard, plane_m: [40, 40], material: {color: 0.03, pattern: paving}}
  - {name: wall, box_m: [[-15, 0, -12.5], [15, 9, -12]], material: {color: [0.12, 0.06, 0.04], pattern: bricks}}
  - {name: lamp post, box_m: [[1.96, 0, -8.2], [2.04, 3.3, -8.12]], material: {color: 0.02, roughness: 0.4}}
lamps:
  - {type: spot, position_m: [2, 3.1, -8], look_at_m: [0.5, 0, -5], cone_deg: 150, flux_lm: 3000, temperature_k: 3600}
drips:
  - {from_m: [-6, 3, -6], to_m: [2, 3.2, -8], spacing_m: 0.4}
