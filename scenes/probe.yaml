# The whole sky of cumulus.yaml as a lat-long, to light other scenes with.
version: 1
scene: cumulus.yaml
camera: {projection: latlong}
render: {size: [2048, 1024]}
