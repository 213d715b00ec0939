# A misty morning. The pattern on the sun stands in for trees, and breaks its light into rays.
version: 1
sun: {azimuth_deg: 14, elevation_deg: 17, pattern: {size_m: 25}}
camera: {azimuth_deg: -8, elevation_deg: 11, exposure_compensation_ev: -0.7}
fog:
  - {type: height, visibility_m: 700, depth_m: 40}
