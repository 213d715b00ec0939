# A supercell from the south-east, with its wall cloud, and rain from its forward flank.
version: 1
atmosphere: {aerosol_optical_depth: 0.05}
sun: {azimuth_deg: 278, elevation_deg: 12}
camera: {position_m: [0, 60, 0], look_at_m: [-10500, 4000, -10000], fov_x_deg: 80, exposure_compensation_ev: 1}
weather: {precipitation: {rate_mm_h: 25}, wetness: 0, puddles: 0, wind: {speed_m_s: 9, from_deg: 250}}
clouds:
  - {type: cumulonimbus, coverage: 0, base_m: 1300, heroes: [{position_m: [-11000, -10000], form: supercell}]}
