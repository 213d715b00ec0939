# Dry ice over steps.
scene: ../../scenes/dry_ice_steps.yaml
render: {size: [64, 36], samples: 4}
