# A shower drifts away to the right, and the land gleams behind it where its rain has not yet dried.
version: 1
sun: {azimuth_deg: 352, elevation_deg: 30}
camera: {position_m: [0, 700, 0], elevation_deg: -4, fov_x_deg: 64, exposure_compensation_ev: 0.4}
atmosphere: {aerosol_optical_depth: 0.05}
weather: {precipitation: {rate_mm_h: 18}, temperature_c: 18, wind: {speed_m_s: 5, from_deg: 255}}
clouds:
  - {type: cumulonimbus, species: calvus, coverage: 0, base_m: 1600, thickness_m: 4500, heroes: [{position_m: [2600, -6500], width_m: 3600, seed: 3}]}
  - {type: cumulus, coverage: 0.12, base_m: 1600, thickness_m: 700}
