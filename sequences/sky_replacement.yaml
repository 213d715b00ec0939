# A new sky behind a tracked plate. The plate's own ground catches the shadows of the new clouds.
version: 1
frames: 1001-1048
render: {overscan: 5%, layers: [clouds, haze, shadow, motion, light_sun_disc]}
camera:
  file: pan.chan
  import: {unit_m: 1 cm, heading_deg: 20, frame_offset: -1000}
  ev100: 14.5
# Where the plate has its sun, above the top right of its first frame.
sun: {pixel: {x: 2600, y: -500}}
ground: {visibility: shadow_catcher}
objects:
  - {name: barn, box_m: [[14, 0, -62], [26, 6, -54]], visibility: holdout}
clouds:
  - {type: cumulus, coverage: 0.35}
