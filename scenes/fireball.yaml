# A grid that glows by its temperature and is blurred by its velocities, and a turned box of smoke with a colour.
version: 1
sun: {azimuth_deg: 250, elevation_deg: 4}
camera: {position_m: [0, 2, 85], look_at_m: [4, 17, 0], fov_x_deg: 55, ev100: 12}
ground: {albedo: 0.12}
volumes:
  - {file: grids/fireball.vdb, extinction_per_m: 3, albedo: 0.35, g: 0.3, temperature: {cold_kelvin: 300, kelvin_per_unit: 1200}}
  - box_m: [[10, -2, -25], [50, 6, -10]]
    rotation_deg: [0, 25, 12]
    color: [0.3, 0.28, 0.25]
    softness_m: 3
    noise: {amount: 0.9}
    extinction_per_m: 0.8
