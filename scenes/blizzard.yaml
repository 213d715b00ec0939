# A gale drives falling and blowing snow past the cabin.
version: 1
scene: cabin.yaml
sun: {azimuth_deg: 200, elevation_deg: 28}
aurora: none
look: {white_balance_k: 7500}
camera: {position_m: [6, 1.7, -1], elevation_deg: 4, fov_x_deg: 55, shutter_deg: 30, ev100: 11.7}
weather: {intensity: 0.72, temperature_c: -12, wind: {speed_m_s: 17, from_deg: 235}}
clouds: [{type: altostratus}]
