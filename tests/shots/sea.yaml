# A gale at sea, with its spray, a hull and a wet lens.
sun: {azimuth_deg: 30, elevation_deg: 7}
camera: {position_m: [0, 6, 0], elevation_deg: -5, lens: {drops: 0.5, frost: 0.2}}
water: {type: sea, fetch_m: 50000}
weather: {wind: {speed_m_s: 22}}
objects: [{box_m: [[-8, -3, -40], [-2, 4, -25]]}]
render: {size: [64, 36], samples: 4, layers: [depth, lens]}
