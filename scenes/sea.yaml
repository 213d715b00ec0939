# Sun glitter and whitecaps in a fresh breeze.
version: 1
sun: {azimuth_deg: 15, elevation_deg: 32}
camera: {position_m: [0, 12, 0], elevation_deg: -2, exposure_compensation_ev: -0.7}
water: {type: sea}
weather: {wind: {speed_m_s: 10, from_deg: 320}}
clouds:
  - {type: cumulus, coverage: 0.15, thickness_m: 900}
