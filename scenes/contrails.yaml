# Three contrails of different ages.
version: 1
sun: {azimuth_deg: 250, elevation_deg: 25}
camera: {elevation_deg: 35, fov_x_deg: 65}
contrails:
  - {path_m: [[-22000, 10000, -30000], [3000, 10500, -10000]], age_s: 130}
  - {path_m: [[20000, 9500, -26000], [-16000, 9500, -8000]], age_s: 500, seed: 2}
  - {path_m: [[-25000, 11000, -24000], [25000, 11000, -29000]], age_s: 1500, life_s: 4000, seed: 3}
