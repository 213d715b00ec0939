# Ten seconds of aurora at its own speed, behind a few clouds that it lights.
version: 1
scene: ../scenes/aurora.yaml
frames: 1-240
clouds: [{type: cumulus, coverage: 0.12, thickness_m: 700, seed: 2}]
