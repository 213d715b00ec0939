# The built-in types of weather. A scene adds its own in the same way.
weather_types:
  - {name: clear, intensity: 0, temperature_c: 18, wind: {speed_m_s: 2, gustiness: 0.2}}
  - {name: partly_cloudy, intensity: 0.17, high_cloud: 0.15, temperature_c: 17, wind: {speed_m_s: 4, gustiness: 0.3}}
  - {name: cloudy, intensity: 0.3, temperature_c: 14, wind: {speed_m_s: 5, gustiness: 0.3}}
  - {name: overcast, intensity: 0.4, temperature_c: 11, wind: {speed_m_s: 4, gustiness: 0.25}}
  - {name: fog, intensity: 0.05, fog: 0.75, temperature_c: 6, wind: {speed_m_s: 0.7, gustiness: 0.1}}
  - {name: light_rain, intensity: 0.48, temperature_c: 11, wind: {speed_m_s: 4, gustiness: 0.3}}
  - {name: rain, intensity: 0.62, temperature_c: 10, wind: {speed_m_s: 7, gustiness: 0.4}}
  - {name: thunderstorm, intensity: 0.86, temperature_c: 19, wind: {speed_m_s: 11, gustiness: 0.6}, lightning_per_minute: 8}
  - {name: hail, type: thunderstorm, temperature_c: 12, precipitation: {hail: 0.4}, lightning_per_minute: 4}
  - {name: light_snow, intensity: 0.44, temperature_c: -2, wind: {speed_m_s: 2, gustiness: 0.2}}
  - {name: snow, intensity: 0.52, temperature_c: -4, wind: {speed_m_s: 4, gustiness: 0.3}}
  - {name: blizzard, intensity: 0.6, temperature_c: -12, wind: {speed_m_s: 17, gustiness: 0.5}}
  - {name: blowing_dust, intensity: 0.03, dust: 0.4, temperature_c: 30, wind: {speed_m_s: 13, gustiness: 0.5}}
  - {name: dust_storm, intensity: 0.12, dust: 0.14, dust_wall: 0.85, temperature_c: 36, wind: {speed_m_s: 15, gustiness: 0.6}}
