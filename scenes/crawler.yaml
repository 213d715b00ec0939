# Lightning crawls under a storm at night while a stroke comes down beyond it. The shutter is open for the whole of both.
version: 1
fps: 1
sun: {azimuth_deg: 330, elevation_deg: -8}
moon: none
camera: {position_m: [0, 40, 0], elevation_deg: 13, fov_x_deg: 72, shutter_deg: 360, ev100: 2}
terrain: {type: hills, height_m: 120, broadleaf: 0.7, hedges: 0.5}
weather: {intensity: 0.5, wind: {speed_m_s: 2}}
clouds:
  - {type: cumulonimbus, coverage: 0.8, base_m: 2200, thickness_m: 8000, seed: 4}
  - {type: cumulus, coverage: 0.15, base_m: 900, thickness_m: 600}
events:
  lightning:
    - {frame: 1, kind: crawler, from_m: [3500, 2150, -7500], to_m: [-2300, 1900, -3800], strokes: 1, energy: 0.07, branching: 0.7, seed: 5}
    - {frame: 1, from_m: [2900, 2700, -9000], to_m: [3500, 0, -9200], strokes: 1, energy: 0.8, seed: 7}
