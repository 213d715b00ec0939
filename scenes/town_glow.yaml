# Low cloud over a town, lit from below by its lamps.
version: 1
sun: {elevation_deg: -35}
moon: none
camera: {elevation_deg: 14, fov_x_deg: 70}
clouds: [{type: stratocumulus, coverage: 0.6}]
towns: [{centre_m: [1500, -7000]}]
