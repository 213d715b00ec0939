# A supercell from the south-east, with its wall cloud, and rain from its forward flank.
version: 1
atmosphere: {aerosol_optical_depth: 0.04}
sun: {azimuth_deg: 235, elevation_deg: 14}
camera: {position_m: [0, 20, 0], elevation_deg: 19, fov_x_deg: 84}
ground: {albedo: [0.14, 0.14, 0.06]}
weather: {precipitation: {rate_mm_h: 25, hail: 0.2}, wetness: 0, puddles: 0, wind: {speed_m_s: 9, from_deg: 270}}
clouds:
  - {type: cumulonimbus, coverage: 0, base_m: 1300, heroes: [{position_m: [-2500, -15000], form: supercell}]}
  - {type: cumulus, coverage: 0.1, base_m: 1300, clearings: [{centre_m: [0, -9000], radius_m: 16000}]}
