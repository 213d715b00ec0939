# A cloud in the shape of a mesh.
version: 1
sun: {azimuth_deg: 275, elevation_deg: 35}
camera: {elevation_deg: 16, fov_x_deg: 50}
clouds:
  - type: cumulus
    coverage: 0.15
    clearings: [{centre_m: [0, -4000], radius_m: 6000}]
    heroes: [{position_m: [0, -8000], mesh: models/ring.obj, width_m: 2800, rotation_deg: 25, fidelity: 0.25}]
