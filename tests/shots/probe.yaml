# A clear twilight as a lat-long, with adaptive sampling.
sun: {azimuth_deg: 280, elevation_deg: -4}
camera: {projection: latlong}
render: {size: [64, 32]}
