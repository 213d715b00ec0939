# A camera above the air.
scene: ../../scenes/orbit.yaml
render: {size: [64, 36], quality: draft}
