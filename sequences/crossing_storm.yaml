# A thunderstorm crosses a sunlit valley from the west. It is seen from outside, and passes over the camera near frame 330.
version: 1
frames: 1-600
location: {latitude_deg: 46.5, longitude_deg: 8, date: 2025-07-18, time_zone: Europe/Zurich}
camera: {position_m: [0, 40, 0], azimuth_deg: 310, elevation_deg: 14, fov_x_deg: 80}
terrain: {type: hills, valley_m: 1500, height_m: 450, seed: 4, broadleaf: 0.6, hedges: 0.65}
weather:
  type: partly_cloudy
  wind: {from_deg: 305}
regions:
  - type: thunderstorm
    outline_m: [[-5000, -3000], [-500, -6000], [4500, -4000], [5000, 2000], [500, 5500], [-4500, 3500]]
    precipitation: {rate_mm_h: 12}
    transition_m: 2500
tracks:
  time_of_day: {1: "14:30", 600: "15:40"}
  cloud_phase: {1: 0, 600: 4200}
  regions.0.position_m: {1: [-19000, -14000], 600: [15500, 11500]}
