# Dust blows over a plain.
version: 1
sun: {azimuth_deg: 200, elevation_deg: 22}
camera: {position_m: [0, 4, 0], azimuth_deg: 280, elevation_deg: 4, fov_x_deg: 65}
ground: {albedo: [0.14, 0.12, 0.09]}
weather: {type: blowing_dust}
