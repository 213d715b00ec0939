# A pool of dry-ice fog on a floor, under a low back light.
version: 1
sun: {azimuth_deg: 62, elevation_deg: 14}
atmosphere: none
environment: {luminance_cd_m2: 900}
ground: {albedo: 0.12}
camera: {position_m: [0, 0.9, 3.6], look_at_m: [0, 0.1, 0], fov_x_deg: 55, ev100: 14.5}
fog:
  - {type: dry_ice, visibility_m: 0.18, scale: 1.4, patch: {centre_m: [0.8, -0.8], radius_m: 3.4}}
