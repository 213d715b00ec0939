# A veil of ice, with the 22° halo.
version: 1
sun: {azimuth_deg: 0, elevation_deg: 32}
camera: {elevation_deg: 28, fov_x_deg: 90}
clouds:
  - {type: cirrostratus}
