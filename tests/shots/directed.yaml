# Every way to direct a layer, with a glowing, moving grid.
scene: ../../scenes/fireball.yaml
clouds:
  - name: painted
    coverage: 0
    mask: {file: ../../scenes/maps/painted_clouds.png}
    gaps: [{pixel: {x: 14, y: 20}}]
    heroes: [{pixel: {x: 52, y: 12}, height_px: 8, mesh: ../../scenes/models/ring.obj}]
  - {type: altocumulus, species: lenticularis, coverage: 0, heroes: [{pixel: {x: 10, y: 4}}]}
  - {type: cirrus, horizon_gap_deg: 5, heroes: [{pixel: {x: 40, y: 3}}]}
contrails: [{}]
render: {size: [64, 36], quality: draft, layers: [clouds]}
