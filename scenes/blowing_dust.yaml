# Dust blows over a plain.
version: 1
sun: {azimuth_deg: 310, elevation_deg: 16}
camera: {position_m: [0, 8, 0], azimuth_deg: 280, elevation_deg: 4, fov_x_deg: 65}
ground: {albedo: [0.2, 0.14, 0.09]}
weather: {type: blowing_dust}
