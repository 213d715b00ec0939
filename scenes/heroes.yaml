# One cloud of each of four genera, placed by pixel.
version: 1
render: {size: [1920, 1080]}
sun: {azimuth_deg: 265, elevation_deg: 7}
camera: {position_m: [0, 6, 0], elevation_deg: 16, fov_x_deg: 65}
water: {type: sea}
clouds:
  - name: tower
    type: cumulus
    coverage: 0.1
    clearings: [{radius_m: 14000}]
    heroes: [{pixel: {x: 1330, y: 680}, height_px: 420, lean_deg: 12}]
  - {name: stack, type: altocumulus, species: lenticularis, coverage: 0, heroes: [{pixel: {x: 480, y: 680}, width_px: 520}]}
  - {name: hook, type: cirrus, coverage: 0, heroes: [{pixel: {x: 1350, y: 200}, width_px: 800, height_m: 2800}]}
  - {name: patch, type: altocumulus, coverage: 0, scale: 0.5, density: 0.3, heroes: [{pixel: {x: 330, y: 190}, width_px: 900}]}
