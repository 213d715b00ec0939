# Away from the sun just after sunset: the Earth's blue shadow rises under a pink band.
version: 1
sun: {azimuth_deg: 270, elevation_deg: -2}
moon: {azimuth_deg: 98, elevation_deg: 9, age_days: 14}
camera: {azimuth_deg: 90, elevation_deg: 10, fov_x_deg: 50}
water: {type: sea}
atmosphere: {aerosol_optical_depth: 0.05}
