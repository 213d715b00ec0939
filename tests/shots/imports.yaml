# Each decoder of models, images and elevation.
frames: 1006
fps: 23.976
render: {size: [96, 40], samples: 4}
camera: {position_m: [0.5, 1002, 8], look_at_m: [0.5, 1001.7, 0], ev100: 9, shutter_deg: 360}
atmosphere: none
sun: none
ground: {altitude_m: 1000, albedo: 0.2}
environment: {file: ../imports/sky.exr, luminance_cd_m2: 500}
terrain: {forest: 0, height_map: {file: ../imports/hill.tif, centre_m: [0, -2600]}}
objects:
  - {file: ../imports/packed.glb, position_m: [0, 1000, 0]}
  - {file: ../imports/star.obj, position_m: [2.4, 1001.2, 0]}
  - {box_m: [[3.4, 1000, 0], [4.4, 1001, 1]], material: {texture: ../imports/patches.bmp}}
  - {box_m: [[3.4, 1001, 0], [4.4, 1002, 1]], material: {texture: ../imports/patches.jpg}}
  - {box_m: [[3.4, 1002, 0], [4.4, 1003, 1]], material: {texture: ../imports/patches.exr}}
  - {box_m: [[-3.6, 1000, 1], [-2.6, 1001, 2]], material: {texture: ../imports/patches.webp}}
