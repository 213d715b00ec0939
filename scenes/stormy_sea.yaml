# A whole gale, from a ship's deck. Crests break, and the wind tears spray from them.
version: 1
sun: {azimuth_deg: 110, elevation_deg: 40}
camera: {position_m: [0, 3.5, 0], elevation_deg: -1, fov_x_deg: 52, shutter_deg: 40, exposure_compensation_ev: 0.2}
atmosphere: {aerosol_optical_depth: 0.2}
water: {type: sea, fetch_m: 200000, choppiness: 0.9, color: [0.004, 0.013, 0.016], swell: {height_m: 2.5, period_s: 11}}
weather: {wind: {speed_m_s: 26, from_deg: 325}}
clouds:
  - {type: stratocumulus, coverage: 0.9, base_m: 700, seed: 3}
  - {type: cumulus, species: fractus, coverage: 0.12, base_m: 300}
