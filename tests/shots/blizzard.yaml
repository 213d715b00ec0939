# A blizzard.
scene: ../../scenes/blizzard.yaml
render: {size: [64, 36], samples: 4}
