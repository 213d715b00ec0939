# A mountain lake at sunset.
scene: ../../scenes/mountain_lake.yaml
render: {size: [64, 36], samples: 4}
