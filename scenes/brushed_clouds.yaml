# A row of cumulus that was painted from above, and altocumulus with a clear band that was painted over the frame.
version: 1
sun: {azimuth_deg: 240, elevation_deg: 28}
camera: {elevation_deg: 16, fov_x_deg: 60}
clouds:
  - type: cumulus
    coverage: 0
    thickness_m: 2500
    strokes: [{coverage: 0.85, radius_m: 1800, points_m: [[-5000, -9000], [0, -14000], [12000, -24000]]}]
  - type: altocumulus
    coverage: 0.7
    mask:
      strokes: [{grey: 0, radius: 0.07, points: [[0, 0.5], [0.5, 0.42], [1, 0.3]]}]
