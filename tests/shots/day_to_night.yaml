# Noon, sunset, twilight with a young moon, and a moonless night.
scene: ../../sequences/day_to_night.yaml
frames: 1,190,300,480
render: {size: [64, 36], quality: draft, samples: 4}
