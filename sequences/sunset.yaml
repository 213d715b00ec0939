# Four seconds of time-lapse: cumulus drift and thin out as the sun goes down.
version: 1
scene: ../scenes/cumulus.yaml
frames: 1001-1096
fps: 24
camera: {azimuth_deg: 275, elevation_deg: 15}
weather:
  wind: {speed_m_s: 6, from_deg: 200}
tracks:
  time_of_day: {1001: "19:30", 1096: "20:30"}
  cloud_phase: {1001: 0, 1096: 900}
  clouds.0.coverage:
    - {frame: 1001, value: 0.2, ease: smooth}
    - {frame: 1096, value: 0.12}
