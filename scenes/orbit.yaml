# Sunlit cumulus and the blue limb of the air, from 400 km up.
version: 1
sun: {azimuth_deg: 25, elevation_deg: -2}
camera: {position_m: [0, 400000, 0], elevation_deg: -25, fov_x_deg: 40, ev100: 13.5}
ground: {albedo: [0.015, 0.025, 0.045]}
clouds:
  - {type: cumulus, coverage: 0.3}
