# A tornado's whole life, eight times as fast as it is: it comes down, widens, wanders and ropes out.
version: 1
scene: ../scenes/tornado.yaml
frames: 1-480
tracks:
  cloud_evolution_s: {1: 0, 480: 140}
  clouds.0.heroes.0.funnel.age: {1: 0.02, 480: 1}
  clouds.0.heroes.0.funnel.foot_m: {1: [0, 0], 280: [0, 260], 480: [300, 900]}
