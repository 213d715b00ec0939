# Each form of USD, FBX, their parts, and a deep image.
frames: 1004
fps: 23.976
render: {size: [96, 40], samples: 4, deep: true, layers: [depth, shadow]}
camera: {file: ../imports/beads.fbx, ev100: 14, shutter_deg: 360}
ground: {albedo: 0.2, visibility: shadow_catcher}
clouds: [{type: flat, coverage: 0.4}]
fog: [{type: height, visibility_m: 400}]
objects:
  - {file: ../imports/yard.usda, scale: 0.6, position_m: [0, 0, -1], parts: [{name: Variant, visibility: holdout}]}
  - {file: ../imports/beads.fbx}
  - {file: ../imports/beads.usdc, position_m: [0.5, 0, 0]}
  - {file: ../imports/lens.fbx, scale: 0.4, position_m: [-1, 0, 1]}
  - {file: ../imports/lens.usdz, scale: 0.4, position_m: [2, 0, 1]}
