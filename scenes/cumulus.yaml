# Fair-weather cumulus on a summer afternoon, lit from the side.
version: 1
location: {latitude_deg: 42.44, longitude_deg: -76.48, date: 2013-05-27, time_zone: America/New_York}
time_of_day: "16:40"
camera: {azimuth_deg: 10, elevation_deg: 17, fov_x_deg: 62}
atmosphere: {aerosol_optical_depth: 0.05}
clouds:
  - {type: cumulus, coverage: 0.2, base_m: 1300, thickness_m: 2200, seed: 4}
