# The storm's night for a compositor: each light and each keyed flash has a layer, and each object a matte.
version: 1
scene: storm.yaml
render: {layers: all, flash_layers: true, compression: dwaa}
