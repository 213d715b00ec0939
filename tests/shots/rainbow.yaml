# Both rainbows.
scene: ../../scenes/rainbow.yaml
render: {size: [64, 36], samples: 4}
