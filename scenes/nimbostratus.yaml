# Thick rain cloud, with scud below it.
version: 1
sun: {azimuth_deg: 60, elevation_deg: 35}
camera: {position_m: [0, 20, 0], elevation_deg: 15}
terrain: {type: hills, height_m: 350, valley_m: 1200, seed: 5, broadleaf: 0.6, hedges: 0.65}
clouds:
  - {type: nimbostratus}
  - {type: cumulus, coverage: 0.12, base_m: 400, thickness_m: 300, scale: 0.6, density: 0.4, detail: 1.6}
fog:
  - {type: height, visibility_m: 16000, depth_m: 500}
