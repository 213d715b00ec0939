# The sun has set for the ground, and lights altocumulus from below.
version: 1
sun: {azimuth_deg: 270, elevation_deg: -1.8}
camera: {azimuth_deg: 280, elevation_deg: 15, fov_x_deg: 70}
terrain: {type: hills, height_m: 160, valley_m: 900, seed: 2}
water: {type: lake}
atmosphere: {aerosol_optical_depth: 0.04}
clouds: [{type: altocumulus, base_m: 5000, coverage: 0.45, clearings: [{centre_m: [-190000, 0], radius_m: 120000, softness_m: 40000}]}]
