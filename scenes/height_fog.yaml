# Mist in a wooded valley. The pattern on the sun adds to the trees' shadows, and breaks its light into rays.
version: 1
sun: {azimuth_deg: 24, elevation_deg: 17, pattern: {size_m: 25, strength: 0.4}}
camera: {position_m: [0, 75, 0], azimuth_deg: -8, elevation_deg: -1, fov_x_deg: 42}
terrain: {type: hills, height_m: 220, valley_m: 200, seed: 2}
fog:
  - {type: height, visibility_m: 900, depth_m: 35}
