# A gale drives falling and blowing snow past the cabin.
version: 1
scene: cabin.yaml
sun: {azimuth_deg: 200, elevation_deg: 8}
aurora: none
camera: {shutter_deg: 45, ev100: auto}
weather: {intensity: 0.62, temperature_c: -12, wind: {speed_m_s: 16, from_deg: 280}}
