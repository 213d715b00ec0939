# One dial takes a clear morning to a heavy overcast.
version: 1
frames: 1-120
time_of_day: "10:00"
camera: {elevation_deg: 16}
tracks:
  weather.intensity: {1: 0, 120: 0.7}
  cloud_phase: {1: 0, 120: 1200}
