# A tornado under its wall cloud.
version: 1
atmosphere: {aerosol_optical_depth: 0.04}
sun: {azimuth_deg: 235, elevation_deg: 20}
camera: {position_m: [0, 5, 0], azimuth_deg: 0, elevation_deg: 12, fov_x_deg: 55, exposure_compensation_ev: 1.5}
ground: {albedo: [0.14, 0.14, 0.06]}
weather: {precipitation: {rate_mm_h: 20}, wetness: 0, puddles: 0, wind: {speed_m_s: 9, from_deg: 230}}
clouds:
  - type: cumulonimbus
    coverage: 0
    base_m: 1400
    heroes: [{position_m: [0, -4200], form: supercell, tornado: 1, funnel: {foot_m: [220, 0]}}]
  - {type: cumulus, coverage: 0.2, base_m: 1300, thickness_m: 2500, clearings: [{radius_m: 18000}]}
