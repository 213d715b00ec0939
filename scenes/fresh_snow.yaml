# The cabin on the morning after a snowfall. The sun is low, and shows the drifts, the footprints and the icicles.
version: 1
scene: cabin.yaml
sun: {azimuth_deg: 72, elevation_deg: 13}
moon: none
aurora: none
look: {white_balance_k: 6200, saturation: 1}
camera: {position_m: [5.6, 1.7, -1.8], azimuth_deg: 313, elevation_deg: 3, fov_x_deg: 62, ev100: 13.6}
clouds: [{type: cirrus, coverage: 0.2, density: 0.4}]
lamps: []
