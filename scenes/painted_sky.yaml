# A sky with no place and no air: the day's length and its colours are the artist's. The clock runs an hour a second.
version: 1
day: {dawn: "07:00", dusk: "19:00", sun_path: {tilt_deg: 35}}
time_of_day: "18:30"
clock: {speed: 3600}
camera: {azimuth_deg: 262, elevation_deg: 14}
water: {type: sea}
render: {precision: float}
clouds: [{type: cumulus, coverage: 0.15, clearings: [{centre_m: [-120000, 0], radius_m: 90000, softness_m: 15000}]}]
look:
  sky:
    - {time_of_day: "12:00"}
    - {time_of_day: "18:30", zenith: [0.2, 0.16, 0.5], horizon: [1, 0.5, 0.4], glow: [4, 2, 0.6], sun_tint: [0.2, 0.1, 0.04], luminance_cd_m2: 1500}
    - {time_of_day: "21:00", zenith: [0.1, 0.2, 0.6], horizon: [0.3, 0.4, 0.7], luminance_cd_m2: 0.002}
    - {time_of_day: "05:00", zenith: [0.1, 0.2, 0.6], horizon: [0.3, 0.4, 0.7], luminance_cd_m2: 0.002}
  bloom: {strength: 0.01}
