# Dry-ice fog spills down a flight of steps, under a stage light.
version: 1
sun: none
moon: none
stars: none
atmosphere: none
environment: {luminance_cd_m2: 5}
ground: {albedo: 0.08}
camera: {position_m: [2.6, 1.5, 3.6], look_at_m: [0, 0.45, -0.4], fov_x_deg: 50, ev100: 6.3, f_stop: 2}
objects:
  - name: steps
    box_m: [[-1.4, -2, -4], [1.4, 0.22, 0.6]]
    repeat: {count: 5, step_m: [0, 0.22, -0.55]}
    material: {color: [0.17, 0.16, 0.15], pattern: mottled, pattern_scale: 0.6}
  - {name: wall, box_m: [[-12, 0, -4.2], [8, 2.5, -4]], material: {color: [0.2, 0.12, 0.09], pattern: bricks}}
lamps:
  - {type: spot, position_m: [-2.5, 4, -3.5], look_at_m: [0, 0.4, 0], intensity_cd: 7000, cone_deg: 65, radius_m: 0.15, temperature_k: 7500}
  - {type: area, position_m: [4.5, 2.5, -1], look_at_m: [0, 0.5, 0], flux_lm: 1600, temperature_k: 3200}
fog:
  - {type: dry_ice, visibility_m: 0.15, depth_m: 0.15, scale: 1.5, patch: {centre_m: [-0.3, -0.3], radius_m: 2.6}}
