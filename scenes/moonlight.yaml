# A gibbous moon lights broken cloud as the sun would.
version: 1
sun: {elevation_deg: -35, azimuth_deg: 300}
moon: {azimuth_deg: -1, elevation_deg: 24, age_days: 12, size: 2}
camera: {elevation_deg: 17}
clouds: [{type: cumulus, coverage: 0.3, seed: 3}]
look: {white_balance_k: 3900, bloom: {strength: 0.02}}
