# A tornado under its wall cloud, against the clear sky behind the storm.
version: 1
atmosphere: {aerosol_optical_depth: 0.08}
sun: {azimuth_deg: 300, elevation_deg: 42}
camera: {position_m: [0, 8, 0], azimuth_deg: 272, elevation_deg: 11, fov_x_deg: 50, exposure_compensation_ev: 1.8}
ground: {albedo: [0.15, 0.15, 0.11]}
weather: {precipitation: {rate_mm_h: 20}, wetness: 0, puddles: 0, wind: {speed_m_s: 9, from_deg: 250}}
clouds:
  - type: cumulonimbus
    coverage: 0
    base_m: 1500
    heroes: [{position_m: [-4200, -300], form: supercell, tornado: 1, funnel: {foot_m: [0, 260]}}]
  - {type: cumulus, coverage: 0.2, base_m: 1300, thickness_m: 2500, clearings: [{radius_m: 22000}], sheds: 0}
