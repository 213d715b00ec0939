# A whole sky as a lat-long, to light other scenes with.
version: 1
time_of_day: "16:40"
camera: {projection: latlong}
clouds:
  - {type: cumulus, coverage: 0.2}
render: {size: [2048, 1024]}
