# A wet street at night.
scene: ../../scenes/wet_street.yaml
render: {size: [64, 36], samples: 4}
