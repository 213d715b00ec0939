# Pouches under an anvil, in the last sun.
version: 1
atmosphere: {aerosol_optical_depth: 0.04}
sun: {azimuth_deg: 200, elevation_deg: 3}
camera: {position_m: [0, 5, 0], azimuth_deg: 290, elevation_deg: 30, fov_x_deg: 70}
clouds:
  - {type: cumulonimbus, coverage: 0, base_m: 1300, heroes: [{position_m: [-21000, -5000], form: supercell, mamma: 1}]}
