# Aurora, stars and a town light the clouds.
scene: ../../sequences/aurora.yaml
frames: 1,240
towns: [{}]
render: {size: [64, 36], samples: 4}
