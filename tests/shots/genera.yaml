# Every kind of medium, with direction.
scene: ../../scenes/local_volumes.yaml
sun: {elevation_deg: 20, pattern: {strength: 0.3}}
clouds:
  - {type: cumulonimbus, coverage: 0.05, heroes: [{position_m: [0, -40000]}], clearings: [{radius_m: 20000}]}
  - {type: altocumulus, coverage_map: {file: ../../scenes/maps/band.png}, tint: [1, 0.9, 0.8], shadow_strength: 0.5}
  - {type: cirrus, toward: {bearing_deg: 90}}
  - {type: flat, coverage: 0.2}
fog: [{type: height, visibility_m: 20000}, {type: dry_ice, patch: {centre_m: [0, 30]}}]
render: {size: [64, 36], quality: draft}
