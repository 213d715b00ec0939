# Flat, torn cumulus of a fair morning.
version: 1
sun: {azimuth_deg: 130, elevation_deg: 48}
camera: {elevation_deg: 20}
clouds:
  - {type: cumulus, coverage: 0.22, thickness_m: 650, scale: 0.7}
