# A box of fog on the ground, under a low sun. A `file:` in place of `box_m` brings in a .vol grid.
version: 1
sun: {azimuth_deg: 40, elevation_deg: 8}
camera: {position_m: [0, 120, 0], elevation_deg: 2}
volumes:
  - {box_m: [[-20000, -100, -20000], [20000, 40, -500]], extinction_per_m: 0.02, albedo: 1, g: 0.85}
