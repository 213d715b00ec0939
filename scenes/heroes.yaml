# One cloud of each of four genera, placed by pixel.
version: 1
render: {size: [1920, 1080]}
sun: {azimuth_deg: 250, elevation_deg: 22}
camera: {elevation_deg: 18, fov_x_deg: 65}
clouds:
  - {name: tower, type: cumulus, coverage: 0, heroes: [{pixel: {x: 1400, y: 740}, height_px: 330, lean_deg: 12}]}
  - {name: stack, type: altocumulus, species: lenticularis, coverage: 0, heroes: [{pixel: {x: 480, y: 660}, width_px: 480}]}
  - {name: hook, type: cirrus, coverage: 0, heroes: [{pixel: {x: 1300, y: 230}, width_px: 650, height_m: 2800}]}
  - {name: patch, type: altocumulus, coverage: 0, scale: 0.5, density: 0.3, heroes: [{pixel: {x: 450, y: 220}, width_px: 520}]}
