# The centre of the galaxy over a high desert, with a town's glow on the horizon.
version: 1
location: {latitude_deg: -24.6, longitude_deg: -70.4, date: 2025-05-27, time_zone: America/Santiago}
time_of_day: "22:00"
ground: {altitude_m: 2400, albedo: [0.25, 0.2, 0.15]}
camera: {position_m: [0, 2402, 0], azimuth_deg: 118, elevation_deg: 27, fov_x_deg: 95, exposure_compensation_ev: 1.5}
look: {white_balance_k: 4300, contrast: 1.3}
towns: [{centre_m: [45000, -3000], radius_m: 3000, luminance_cd_m2: 0.1}]
