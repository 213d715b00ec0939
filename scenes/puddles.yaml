# The wet street from just above its pavement, with the lens wide open and rain on it.
version: 1
scene: wet_street.yaml
camera:
  position_m: [-4.9, 0.5, -1]
  azimuth_deg: 9
  elevation_deg: -2
  focal_length_mm: 45
  f_stop: 1.4
  focus_m: 2.6
  lens: {drops: 0.12}
weather: {intensity: 0.6, puddles: 0.85}
