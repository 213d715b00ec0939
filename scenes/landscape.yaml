terrain: {type: mountains}
water: {type: lake}
weather: {intensity: 0.15}
