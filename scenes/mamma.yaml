# Pouches under an anvil, in the last sun.
version: 1
atmosphere: {aerosol_optical_depth: 0.04}
sun: {azimuth_deg: 190, elevation_deg: 0.5}
camera: {position_m: [0, 5, 0], azimuth_deg: 250, elevation_deg: 42, fov_x_deg: 65}
clouds:
  - {type: cumulonimbus, coverage: 0, base_m: 1300, heroes: [{position_m: [-19000, -6000], form: supercell, mamma: 1}]}
