# A cumulus field from an aircraft, with the clouds' shadows on the sea.
version: 1
sun: {azimuth_deg: 75, elevation_deg: 24}
camera: {position_m: [0, 4200, 0], elevation_deg: -11, fov_x_deg: 60}
ground: {albedo: [0.015, 0.025, 0.045]}
clouds:
  - {type: cumulus, coverage: 0.4, base_m: 900, thickness_m: 2600, seed: 2}
