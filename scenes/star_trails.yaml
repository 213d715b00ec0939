# An hour's exposure toward the pole.
version: 1
location: {latitude_deg: 35, longitude_deg: 0, date: 2025-01-29}
time_of_day: "23:00"
camera: {azimuth_deg: 10, elevation_deg: 24, fov_x_deg: 85}
terrain: {type: hills, height_m: 80, valley_m: 30, seed: 3}
stars: {trail_s: 3600, brightness: 12, milky_way: 0.1}
look: {white_balance_k: 4000}
