# A room at dawn.
scene: ../../scenes/room.yaml
render: {size: [64, 36], samples: 4}
