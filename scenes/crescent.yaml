# The real young moon through a long lens at dusk, with earthshine on its dark side.
version: 1
location: {latitude_deg: 45, longitude_deg: 0, date: 2025-04-01}
time_of_day: "19:20"
camera: {azimuth_deg: 271.1, elevation_deg: 34.07, fov_x_deg: 1.5, exposure_compensation_ev: -1.5}
moon: {disc_brightness: 0.003, earthshine: 100}
