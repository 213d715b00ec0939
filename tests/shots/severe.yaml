# Both severe storms, a tornado and dust.
camera: {azimuth_deg: 270, elevation_deg: 12, fov_x_deg: 100}
weather: {dust: 0.1, precipitation: {rate_mm_h: 10, hail: 0.3}}
dust: [{position_m: [-5000, 5000], length_m: 5000}]
clouds:
  - type: cumulonimbus
    coverage: 0
    heroes: [{position_m: [-7000, 0], form: supercell, tornado: 1}, {position_m: [-30000, -25000], form: squall_line, width_m: 20000}]
render: {size: [64, 36], quality: draft}
