# Tufts of altocumulus, whose snow evaporates on its way down.
version: 1
atmosphere: {aerosol_optical_depth: 0.04}
sun: {azimuth_deg: 70, elevation_deg: 20}
camera: {elevation_deg: 17, fov_x_deg: 50}
clouds:
  - {type: altocumulus, species: floccus, coverage: 0.25, virga: 0.6, shear: 0.6, scale: 1.5, seed: 4}
