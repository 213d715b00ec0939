# A street in the rain at nightfall, under a hundred lamps. It is all boxes, repeated.
version: 1
sun: {azimuth_deg: 20, elevation_deg: -5.5}
camera: {position_m: [1.2, 1.3, 0], azimuth_deg: -4, elevation_deg: 2, fov_x_deg: 58, ev100: 4.3}
look: {bloom: {strength: 0.015, size: 0.1}}
weather: {intensity: 0.55, puddles: 0.75, wind: {speed_m_s: 4, from_deg: 200}}
clouds:
  - {type: stratocumulus, coverage: 0.9}
fog:
  - {type: height, visibility_m: 1800}
objects:
  - {name: road, plane_m: [8, 1300], position_m: [0, 0, -600], material: {color: 0.06, pattern: mottled}}
  - name: centre line
    box_m: [[-0.06, 0, -7], [0.06, 0.002, -4.5]]
    repeat: {count: 80, step_m: [0, 0, -7]}
    material: {color: 0.55, pattern: mottled, pattern_scale: 0.4, porosity: 0.2}
  - name: pavements
    box_m: [[-7.2, -1, -1200], [-4, 0.12, 30]]
    repeat: {count: 2, step_m: [11.2, 0, 0]}
    material: {color: [0.2, 0.19, 0.18], pattern: paving}

  - {box_m: [[-18, 0, -13], [-7, 10.5, 3]], repeat: &blocks {count: 16, step_m: [0, 0, -37]}, material: {color: [0.22, 0.11, 0.07], pattern: bricks}}
  - {box_m: [[-18, 0, -31], [-7.02, 13.4, -13]], repeat: *blocks, material: {color: [0.36, 0.33, 0.27], pattern: mottled}}
  - {box_m: [[7, 0, -22], [18, 13, -6]], repeat: *blocks, material: {color: [0.26, 0.19, 0.12], pattern: bricks}}
  - {box_m: [[7.02, 0, -40], [18, 9.8, -22]], repeat: *blocks, material: {color: [0.16, 0.09, 0.07], pattern: bricks}}
  - {name: cornices, box_m: [[-7.1, 3.5, -31], [-6.75, 3.75, 3]], repeat: *blocks, material: &stone {color: 0.3, pattern: mottled}}
  - {box_m: [[6.75, 3.5, -40], [7.1, 3.75, -6]], repeat: *blocks, material: *stone}
  - {name: awnings, box_m: [[5.3, 2.9, -20], [7, 3, -13]], repeat: {count: 6, step_m: [0, 0, -74]}, material: {color: [0.12, 0.02, 0.02]}}

  # Rows of dark windows, and the few that are lit.
  - {box_m: [[-7.1, 4.6, -5.6], [-6.97, 6.3, -4.5]], repeat: &bays {count: 120, step_m: [0, 0, -3.08333]}, material: &dark {color: 0.008, roughness: 0.05, porosity: 0}}
  - {box_m: [[-7.1, 7.6, -5.6], [-6.97, 9.2, -4.5]], repeat: *bays, material: *dark}
  - {box_m: [[-7.1, 0.9, -6], [-6.97, 3, -4.1]], repeat: *bays, material: *dark}
  - {box_m: [[6.97, 4.6, -8.4], [7.1, 6.3, -7.3]], repeat: *bays, material: *dark}
  - {box_m: [[6.97, 7.4, -8.4], [7.1, 9, -7.3]], repeat: *bays, material: *dark}
  - {box_m: [[6.97, 0.9, -8.8], [7.1, 3, -6.9]], repeat: *bays, material: *dark}
  - {name: sills, box_m: [[-7.1, 4.48, -5.7], [-6.85, 4.6, -4.4]], repeat: *bays, material: *stone}
  - {box_m: [[6.85, 4.48, -8.5], [7.1, 4.6, -7.2]], repeat: *bays, material: *stone}
  - {box_m: [[-7, 4.66, -17.88], [-6.96, 6.24, -16.9]], repeat: {count: 12, step_m: [0, 0, -27.75]}, material: {color: 0, emission_cd_m2: [5, 3.2, 1.3]}}
  - {box_m: [[6.96, 7.46, -26.84], [7, 8.94, -25.86]], repeat: *blocks, material: {color: 0, emission_cd_m2: [3, 2.4, 1.5]}}

  - {name: posts, box_m: [[-4.55, 0, -16.05], [-4.45, 6.2, -15.95]], repeat: &row {count: 50, step_m: [0, 0, -24]}, material: &iron {color: 0.03, roughness: 0.4}}
  - {box_m: [[-4.55, 6.12, -16.1], [-3.3, 6.22, -15.9]], repeat: *row, material: *iron}
  - {box_m: [[4.45, 0, -28.05], [4.55, 6.2, -27.95]], repeat: *row, material: *iron}
  - {box_m: [[3.3, 6.12, -28.1], [4.55, 6.22, -27.9]], repeat: *row, material: *iron}
lamps:
  - {type: spot, position_m: [-3.5, 6, -16], cone_deg: 200, flux_lm: 7000, temperature_k: 3100, radius_m: 0.11, repeat: *row}
  - {type: spot, position_m: [3.5, 6, -28], cone_deg: 200, flux_lm: 7000, temperature_k: 3100, radius_m: 0.11, repeat: *row}
  # Shop windows, a traffic light, and a car's tail lights.
  - {type: area, position_m: [6.95, 1.95, -17.1], look_at_m: [0, 1.95, -17.1], size_m: [1.8, 2], luminance_cd_m2: 14, temperature_k: 4200}
  - {type: area, position_m: [-6.95, 1.95, -29.72], look_at_m: [0, 1.95, -29.72], size_m: [1.8, 2], luminance_cd_m2: 16, color: [0.5, 0.8, 1]}
  - {type: spot, position_m: [4.3, 3, -51.8], look_at_m: [0, 0, 0], intensity_cd: 150, color: [0.1, 1, 0.5], radius_m: 0.1}
  - {type: spot, position_m: [1.4, 0.8, -70], look_at_m: [1.4, 0.8, 0], intensity_cd: 60, color: [1, 0.06, 0.03], radius_m: 0.08, repeat: {step_m: [1.3, 0, 0]}}
