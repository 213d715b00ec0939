# A room at dawn, lit only through its window, on which the night's rain still stands.
version: 1
sun: {azimuth_deg: 42, elevation_deg: 8}
camera: {position_m: [1.5, 1.35, 1.9], look_at_m: [-0.9, 1.1, -2], fov_x_deg: 75, ev100: 10.8}
terrain: {type: hills, valley_m: 300, broadleaf: 0.6, hedges: 0.65}
weather: {wetness: 0.5, wind: {from_deg: 0}}
objects:
  - {name: floor, box_m: [[-2.4, 0, -2.4], [2.4, 0.05, 2.7]], material: {color: [0.3, 0.18, 0.09], roughness: 0.35, pattern: planks}}
  - {name: ceiling, box_m: [[-2.4, 2.6, -2.3], [2.4, 2.8, 2.7]], material: &plaster {color: 0.65}}
  - {name: walls, box_m: [[-2.4, 0, -2.3], [-2.2, 2.7, 2.7]], repeat: {step_m: [4.6, 0, 0]}, material: *plaster}
  - {box_m: [[-2.4, 0, 2.5], [2.4, 2.7, 2.7]], material: *plaster}
  - {box_m: [[-2.3, 0, -2.3], [-0.9, 2.7, -2]], material: *plaster}
  - {box_m: [[0.7, 0, -2.3], [2.3, 2.7, -2]], material: *plaster}
  - {box_m: [[-0.9, 0, -2.3], [0.7, 0.9, -2]], material: *plaster}
  - {box_m: [[-0.9, 2.25, -2.3], [0.7, 2.7, -2]], material: *plaster}
  - {name: skirting, box_m: [[-2.2, 0, -2], [2.2, 0.16, -1.98]], material: &paint {color: 0.8, roughness: 0.3, porosity: 0.1}}
  - {box_m: [[-2.2, 0, -2], [-2.18, 0.16, 2.5]], material: *paint}

  - {name: pane, plane_m: [1.6, 1.35], rotation_deg: [90, 0, 0], position_m: [-0.1, 1.575, -2.24], material: {transmission: 1}}
  - {name: sill, box_m: [[-0.97, 0.88, -2.2], [0.77, 0.92, -1.93]], material: *paint}
  - {name: frame, box_m: [[-0.9, 0.9, -2.25], [-0.85, 2.25, -2.19]], repeat: {count: 3, step_m: [0.775, 0, 0]}, material: *paint}
  - {box_m: [[-0.9, 0.92, -2.249], [0.7, 0.955, -2.2]], repeat: {count: 4, step_m: [0, 0.432, 0]}, material: *paint}

  - {name: table, box_m: [[-1.75, 0.74, -1.1], [-0.45, 0.78, -0.3]], material: &oak {color: [0.22, 0.12, 0.05], roughness: 0.3, pattern: planks}}
  - {box_m: [[-1.7, 0, -1.05], [-1.64, 0.74, -0.99]], repeat: &legs {step_m: [1.14, 0, 0]}, material: *oak}
  - {box_m: [[-1.7, 0, -0.41], [-1.64, 0.74, -0.35]], repeat: *legs, material: *oak}
  - {name: glass ball, sphere: {centre_m: [-0.75, 0.88, -0.65], radius_m: 0.1}, material: {transmission: 1}}
  - {name: brass ball, sphere: {centre_m: [-1.1, 0.85, -0.55], radius_m: 0.07}, material: {metallic: 1, roughness: 0.25, color: [0.85, 0.7, 0.35]}}
  - {name: book, box_m: [[-0.11, 0, -0.15], [0.11, 0.04, 0.15]], rotation_deg: [0, 20, 0], position_m: [-1.45, 0.78, -0.7], material: {color: [0.04, 0.08, 0.16]}}
  - {name: rug, box_m: [[-0.3, 0, -1.3], [1.3, 0.06, 0.9]], material: {color: [0.25, 0.06, 0.04], ior: 1, pattern: mottled, pattern_scale: 0.5}}
