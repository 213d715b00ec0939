# The auroral oval and the thin band of airglow, from the height of a space station.
version: 1
sun: {elevation_deg: -50}
moon: {azimuth_deg: 150, elevation_deg: 25, age_days: 6}
camera: {position_m: [0, 420000, 0], azimuth_deg: 55, elevation_deg: -17, fov_x_deg: 65}
aurora: {intensity: 0.65, activity: 0.6, distance_m: 600000}
look: {saturation: 0.75}
