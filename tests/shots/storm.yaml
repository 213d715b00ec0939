# The flagship's afternoon, its crawler and its bolt.
scene: ../../sequences/storm.yaml
frames: 1,356,440
render: {size: [64, 36], samples: 4, layers: all}
