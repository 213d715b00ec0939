# A squall line comes on behind its shelf cloud.
version: 1
atmosphere: {aerosol_optical_depth: 0.04}
sun: {azimuth_deg: 235, elevation_deg: 50}
camera: {position_m: [0, 10, 0], azimuth_deg: 315, elevation_deg: 13, fov_x_deg: 80, exposure_compensation_ev: 1}
water: {type: lake}
weather: {precipitation: {rate_mm_h: 30}, wind: {speed_m_s: 12, from_deg: 280}}
clouds:
  - {type: cumulonimbus, coverage: 0, base_m: 1300, heroes: [{position_m: [-12500, -2000], form: squall_line}]}
