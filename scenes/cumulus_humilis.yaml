# Flat, torn cumulus of a fair morning.
version: 1
sun: {azimuth_deg: 130, elevation_deg: 48}
camera: {elevation_deg: 20}
clouds:
  - {type: cumulus, species: humilis, coverage: 0.25, streets: 0.5}
