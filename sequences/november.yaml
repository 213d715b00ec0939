# Three days of November in 36 seconds. The weather makes itself, and the lamp comes on at dusk.
version: 1
frames: 1-865
location: {latitude_deg: 54.5, longitude_deg: -3.1, date: 2025-11-04, time_zone: Europe/London}
camera: {position_m: [0, 6, 0], azimuth_deg: 200, elevation_deg: 12, fov_x_deg: 75}
terrain: {type: hills, valley_m: 250, height_m: 260, seed: 5}
weather:
  generator: {type: waves, seed: 1, waves: {pace: 2}}
  wind: {shear_per_km: 0.25, veer_per_km: 5}
objects:
  - {name: post, box_m: [[-9.06, 0, 39.94], [-8.94, 4.8, 40.06]], material: {color: 0.03}}
lamps:
  - {position_m: [-9, 5, 40], temperature_k: 2400, radius_m: 0.15}
tracks:
  time_of_day: {1: 600, 865: 7800}
  # Clouds at their true speed would flicker, so they run at a twelfth of it.
  cloud_phase: {1: 0, 865: 21600}
  lamps.0.flux_lm: {sunset: 0, sunset+0:15: 300, sunrise-0:15: 300, sunrise: 0}
