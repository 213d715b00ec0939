# A cheap layer with no depth, at sunset.
version: 1
sun: {azimuth_deg: 20, elevation_deg: 1}
camera: {elevation_deg: 15}
water: {type: sea}
clouds:
  - {type: flat}
