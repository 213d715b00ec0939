# The clouds that the weather brings.
scene: ../../sequences/closing_in.yaml
frames: 1-81x40
render: {size: [64, 36], quality: draft, layers: [clouds]}
