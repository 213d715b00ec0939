# A cabin under the aurora.
scene: ../../scenes/cabin.yaml
render: {size: [64, 36], samples: 4}
