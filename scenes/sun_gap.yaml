# A gap in a full sky, for the sun.
version: 1
sun: {azimuth_deg: 10, elevation_deg: 14}
camera: {position_m: [0, 30, 0], elevation_deg: 15, fov_x_deg: 75}
terrain: {type: hills, height_m: 200, seed: 6}
look: {bloom: {strength: 0.025}}
clouds:
  - {type: cumulus, coverage: 0.75, gaps: [{toward: sun, radius_deg: 3}]}
