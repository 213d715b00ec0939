# Exact paths through air, cloud and a box at once, with the sun's disc in view.
scene: ../../scenes/fog_bank.yaml
camera: {azimuth_deg: 30, elevation_deg: 10}
clouds: [{type: cumulus, coverage: 0.2}]
render: {size: [48, 27], quality: reference, samples: 16}
