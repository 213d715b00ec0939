# A bright, active aurora on a moonless night in Lapland, balanced as photographers do.
version: 1
location: {latitude_deg: 68.35, longitude_deg: 18.8, date: 2025-01-29, time_zone: Europe/Stockholm}
time_of_day: "22:30"
camera: {azimuth_deg: 330, elevation_deg: 27, fov_x_deg: 95}
terrain: {type: hills, valley_m: 90, height_m: 120, seed: 3}
atmosphere: {aerosol_optical_depth: 0.04}
aurora: {intensity: 0.65, activity: 0.75, seed: 2}
look: {white_balance_k: 3900, saturation: 0.72}
