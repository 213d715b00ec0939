# A puff of dust, a glowing ball and a soft box of steam, at dusk.
version: 1
sun: {azimuth_deg: 280, elevation_deg: 4}
camera: {position_m: [0, 3, 42], look_at_m: [0, 7, 0]}
volumes:
  - {sphere: {centre_m: [-14, 5, 0], radius_m: 9}, softness_m: 6, noise: {}, extinction_per_m: 2, albedo: [0.9, 0.75, 0.55], g: 0.4}
  - sphere: {centre_m: [0, 6, 0], radius_m: 6}
    softness_m: 5
    noise: {amount: 0.9, seed: 2}
    extinction_per_m: 0.12
    albedo: 0.2
    emission_cd_m2: [22000, 8000, 1500]
  - {box_m: [[8, -4, -5], [19, 18, 5]], softness_m: 4, noise: {amount: 1, size_m: 4}, extinction_per_m: 1}
