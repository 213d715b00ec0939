# A cap on one summit, a banner on another, and lenticulars in their lee.
version: 1
sun: {azimuth_deg: 240, elevation_deg: 20}
camera: {position_m: [0, 700, -1500], azimuth_deg: 3, elevation_deg: 11, fov_x_deg: 62}
terrain: {type: mountains}
weather: {wind: {speed_m_s: 15, from_deg: 270}}
clouds:
  - type: altocumulus
    coverage: 0
    heroes:
      - {form: cap, position_m: [-3500, -9000]}
      - {form: lee_waves, position_m: [-3500, -9000], raise_m: 700, width_m: 3000}
      - {form: banner, pixel: {x: 965, y: 725, size: [1920, 1080]}}
