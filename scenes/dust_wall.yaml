# A wall of dust crosses a desert.
version: 1
sun: {azimuth_deg: 150, elevation_deg: 26}
camera: {position_m: [-2200, 25, 0], azimuth_deg: 305, elevation_deg: 11, fov_x_deg: 65}
ground: {albedo: [0.24, 0.2, 0.15]}
weather: {type: dust_storm}
clouds:
  - {type: cumulonimbus, coverage: 0, base_m: 2600, heroes: [{position_m: [-24000, -9000], width_m: 20000}]}
