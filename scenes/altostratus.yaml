# A watery sun.
version: 1
sun: {azimuth_deg: 8, elevation_deg: 24}
camera: {position_m: [0, 45, 0], elevation_deg: 16}
terrain: {type: hills, height_m: 120, valley_m: 900, seed: 2, broadleaf: 0.6, hedges: 0.65}
clouds:
  - {type: altostratus}
