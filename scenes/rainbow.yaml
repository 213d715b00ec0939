# The low sun shines in under a storm that has just passed, and makes both bows.
version: 1
sun: {azimuth_deg: 205, elevation_deg: 16}
atmosphere: {aerosol_optical_depth: 0.05}
camera: {position_m: [0, 40, 0], azimuth_deg: 0, elevation_deg: 17, fov_x_deg: 85, ev100: 13.7}
terrain: {type: hills, height_m: 120}
weather: {intensity: 0.58, wind: {speed_m_s: 4, from_deg: 230}}
clouds:
  - type: nimbostratus
    base_m: 1500
    clearings: [{centre_m: [-8500, 18000], radius_m: 18500, softness_m: 2500}]
