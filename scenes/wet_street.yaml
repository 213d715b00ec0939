# A street in the rain at nightfall. Each house is one model, stretched and coloured in a few ways.
version: 1
sun: {azimuth_deg: 20, elevation_deg: -5.5}
camera: {position_m: [0.6, 1.2, 0], azimuth_deg: -5, elevation_deg: 1, fov_x_deg: 54, ev100: 4.3}
look: {bloom: {strength: 0.015, size: 0.1}}
weather: {intensity: 0.55, puddles: 0.6, wind: {speed_m_s: 4, from_deg: 200}}
clouds:
  - {type: stratocumulus, coverage: 0.9}
fog:
  - {type: height, visibility_m: 1100}
objects:
  - {name: road, plane_m: [60, 240], position_m: [0, 0, -80], material: {color: 0.055, pattern: mottled}}
  - name: centre line
    box_m: [[-0.06, 0, -7], [0.06, 0.002, -4.5]]
    repeat: {count: 19, step_m: [0, 0, -7]}
    material: {color: 0.5, pattern: mottled, pattern_scale: 0.4, porosity: 0.2}
  - name: pavements
    box_m: [[-7.2, -1, -134], [-4, 0.12, 30]]
    repeat: {count: 2, step_m: [11.2, 0, 0]}
    material: {color: [0.2, 0.19, 0.18], pattern: paving}
  - {name: drain, box_m: [[-3.95, 0, -9.5], [-3.55, 0.01, -9.46]], repeat: {count: 7, step_m: [0, 0, 0.08]}, material: &iron {color: 0.025, roughness: 0.4}}

  - {name: houses, file: models/house.obj, position_m: [-7, 0, -8], repeat: &thirds {count: 5, step_m: [0, 0, -25.2]}, material: &red {color: [0.2, 0.115, 0.08], pattern: bricks}}
  - {file: models/joinery.obj, position_m: [-7, 0, -8], repeat: *thirds, material: &stone {color: [0.4, 0.38, 0.33], pattern: mottled}}
  - {file: models/house.obj, position_m: [-7.15, 0, -16.4], scale: [1, 1.2, 1], repeat: *thirds, material: &plaster {color: [0.33, 0.31, 0.27], pattern: mottled}}
  - {file: models/joinery.obj, position_m: [-7.15, 0, -16.4], scale: [1, 1.2, 1], repeat: *thirds, material: &green {color: [0.03, 0.05, 0.04], roughness: 0.4}}
  - {file: models/house.obj, position_m: [-6.9, 0, -24.8], scale: [1, 0.93, 1], repeat: *thirds, material: &brown {color: [0.13, 0.1, 0.075], pattern: bricks}}
  - {file: models/joinery.obj, position_m: [-6.9, 0, -24.8], scale: [1, 0.93, 1], repeat: *thirds, material: *stone}
  - {file: models/house.obj, position_m: [7, 0, -22], rotation_deg: [0, 180, 0], scale: [1, 1.1, 1], repeat: &halves {count: 7, step_m: [0, 0, -18.5]}, material: *brown}
  - {file: models/joinery.obj, position_m: [7, 0, -22], rotation_deg: [0, 180, 0], scale: [1, 1.1, 1], repeat: *halves, material: *green}
  - {file: models/house.obj, position_m: [7.1, 0, -13.6], rotation_deg: [0, 180, 0], scale: [1, 0.98, 1.2], repeat: *halves, material: *red}
  - {file: models/joinery.obj, position_m: [7.1, 0, -13.6], rotation_deg: [0, 180, 0], scale: [1, 0.98, 1.2], repeat: *halves, material: *stone}
  - {file: models/house.obj, position_m: [-21, 0, -146], rotation_deg: [0, -90, 0], scale: [1, 1.3, 1], repeat: &across {count: 5, step_m: [8.4, 0, 0]}, material: *plaster}
  - {file: models/joinery.obj, position_m: [-21, 0, -146], rotation_deg: [0, -90, 0], scale: [1, 1.3, 1], repeat: *across, material: *green}
  - {name: dark panes, box_m: [[-7.41, 4, -134], [-7.4, 9.4, -8]], repeat: {step_m: [14.8, 0, 0]}, material: {color: 0.006, roughness: 0.05, porosity: 0}}
  - {name: blinds, box_m: [[-7.36, 5.4, -21.2], [-7.35, 7.7, -20]], repeat: {count: 4, step_m: [0, 0, -27.9]}, material: {color: 0.3, emission_cd_m2: [3, 1.9, 0.8]}}
  - {box_m: [[7.3, 4.9, -37], [7.31, 7.1, -35.6]], repeat: {count: 3, step_m: [0, 0, -37]}, material: {color: 0.3, emission_cd_m2: [2.4, 1.9, 1.2]}}
  - {name: shelves, file: models/shelves.obj, position_m: [-7.15, 0, -16.4], material: &goods {color: [0.35, 0.25, 0.18], pattern: bricks, pattern_scale: 2}}
  - {file: models/shelves.obj, position_m: [7, 0, -22], rotation_deg: [0, 180, 0], material: *goods}
  - {name: awning, box_m: [[-1.5, 0, -2.8], [0, 0.04, 2.8]], position_m: [7, 3.1, -18.8], rotation_deg: [0, 0, 18], material: {color: [0.12, 0.02, 0.02]}}

  - {name: cars, file: models/car.obj, position_m: [-2.95, 0, -21], repeat: {count: 3, step_m: [0.05, 0, -17]}, material: {color: [0.02, 0.03, 0.05], roughness: 0.15, porosity: 0}}
  - {file: models/car.obj, position_m: [1.9, 0, -42], material: {color: 0.12, roughness: 0.15, porosity: 0}}
  - {name: bollards, file: models/log.obj, scale: [1.8, 0.13, 0.13], rotation_deg: [0, 0, 90], position_m: [4.3, 0.1, -10], repeat: {count: 5, step_m: [0, 0, -3.1]}, material: *iron}
  - {name: signal, box_m: [[4.12, 2.7, -52.1], [4.48, 3.8, -51.95]], material: *iron}
  - {name: posts, file: models/log.obj, scale: [6.2, 0.12, 0.12], rotation_deg: [0, 0, 90], position_m: [-4.5, 3.1, -16], repeat: &row {count: 5, step_m: [0, 0, -24]}, material: *iron}
  - {box_m: [[-4.55, 6.12, -16.1], [-3.3, 6.22, -15.9]], repeat: *row, material: *iron}
  - {file: models/log.obj, scale: [6.2, 0.12, 0.12], rotation_deg: [0, 0, 90], position_m: [4.5, 3.1, -28], repeat: *row, material: *iron}
  - {box_m: [[3.3, 6.12, -28.1], [4.55, 6.22, -27.9]], repeat: *row, material: *iron}
lamps:
  - {type: spot, position_m: [-3.5, 6, -16], cone_deg: 200, flux_lm: 6000, temperature_k: 3100, radius_m: 0.11, repeat: *row}
  - {type: spot, position_m: [3.5, 6, -28], cone_deg: 200, flux_lm: 6000, temperature_k: 3500, radius_m: 0.11, repeat: *row}
  # In two shops, a traffic light, and a car's tail lights.
  - {position_m: [8, 3.1, -18.8], flux_lm: 3000, temperature_k: 4000}
  - {position_m: [-8.2, 3.4, -19.5], flux_lm: 3000, temperature_k: 6500}
  - {type: spot, position_m: [4.3, 2.95, -51.8], look_at_m: [0, 0, 0], intensity_cd: 150, color: [0.1, 1, 0.5], radius_m: 0.1}
  - {type: spot, position_m: [1.28, 0.8, -39.8], look_at_m: [1.28, 0.8, 0], intensity_cd: 10, color: [1, 0.06, 0.03], radius_m: 0.08, repeat: {step_m: [1.24, 0, 0]}}
