//! The keys of the top level.

use std::path::PathBuf;
use std::sync::Arc;

use super::{
    Atmosphere, Aurora, Camera, Carried, Clock, Cloud, Contrail, Day, Drip, Dust, Environment, Events, Fog, Ground,
    Lamp, Location, Look, MAX_PHASE_S, Mask, Moon, Object, Region, Render, Sound, Stars, Sun, Terrain, Town, Trail,
    Volume, Water, Weather, WeatherType,
};
use crate::input::key::Key;
use crate::input::key_type::{OrNone, Rate, TimeOfDay, Tracks, section};
use crate::input::slot::KeyType;

section!(Scene {
    /// The version of the file format.
    _version: u32 = "1", range(1.0, 1.0), fixed();
    /// A file to start from, whose keys this one overrides.
    _scene: Option<PathBuf>;
    /// The frames to render, as in `1001-1100x2,1200`. Shot time starts at the lowest.
    frames: Arc<[i32]> = "1";
    /// Extra frames to render before the lowest and after the highest. They change none of the others.
    handles: u32 = "0", range(0.0, 1000.0), fixed();
    /// Frames per second, as in `24`, `23.976` or `24000/1001`.
    fps: Rate = "24", range(0.001, 100_000.0);
    /// The local clock time, or hundredths of an hour: 1775 is `"17:45"`, and 2500 is 01:00 the next day.
    _time_of_day: TimeOfDay = "\"15:30\"", range(0.0, 9_600_000.0);
    /// Moves the clouds on by this many seconds of drift and evolution, on top of shot time. A track on it makes a
    /// time-lapse.
    cloud_phase: f64 = "0", range(-MAX_PHASE_S, MAX_PHASE_S);
    /// Like `cloud_phase`, but only carries the clouds along the wind.
    _cloud_drift_s: f64 = "0", range(-MAX_PHASE_S, MAX_PHASE_S);
    /// Like `cloud_phase`, but only makes the clouds grow and dissolve.
    cloud_evolution_s: f64 = "0", range(-MAX_PHASE_S, MAX_PHASE_S);
    /// Keyframes for any key that takes a track, by its dotted path.
    _tracks: Tracks;
    /// The image and its files.
    render: Render;
    /// The view and the exposure.
    camera: Camera;
    /// The grade of the picture, and skies that are painted and not simulated.
    look: Look;
    /// The place and the date, which give the real sun, moon and stars.
    location: Location;
    /// A sun that rises and sets when you say, instead of the one that the latitude and the longitude give.
    _day: Option<Day>;
    /// Makes `time_of_day` run on as the shot plays, and with it the date.
    clock: Clock;
    /// The sun. It is where the place and the time put it, and each key that is given replaces one part of that.
    sun: OrNone<Sun>;
    /// The moon. It is where the place and the time put it, and each key that is given replaces one part of that.
    moon: OrNone<Moon>;
    /// The real stars and the Milky Way, or a map of your own.
    stars: OrNone<Stars>;
    /// Curtains of light from 90 to 400 km up.
    aurora: Option<Aurora>;
    /// Patches of lit ground, which glow on the air and the clouds.
    towns: Vec<Town> = "[]", at_most(16);
    /// Clear air: Rayleigh scattering, aerosol and ozone.
    atmosphere: OrNone<Atmosphere>;
    /// Light from beyond the air: an HDRI, or a uniform white sky.
    environment: Environment;
    /// The ground: a round planet, which is matt while it is dry.
    ground: OrNone<Ground>;
    /// Mountains or hills on the ground, out to the horizon.
    terrain: Option<Terrain>;
    /// A lake or a sea, which floods the ground's level and leaves the terrain above it.
    water: Option<Water>;
    /// Models and shapes.
    objects: Vec<Object> = "[]", at_most(4096);
    /// Lights in photometric units.
    lamps: Vec<Lamp> = "[]", at_most(4096);
    /// Places that are kept dry, or free of snow.
    masks: Vec<Mask> = "[]", at_most(64);
    /// Paths that press the snow and stir the water.
    trails: Vec<Trail> = "[]", at_most(64);
    /// Lines that water drips from.
    drips: Vec<Drip> = "[]", at_most(256);
    /// What happens on given frames.
    _events: Events;
    /// The state of the weather.
    weather: Weather;
    /// Your own types of weather. One may take the name of a built-in type, and then replaces it.
    _weather_types: Vec<WeatherType> = "[]", at_most(256);
    /// Parts of the ground with weather of their own.
    _regions: Vec<Region> = "[]", at_most(16);
    /// Layers of cloud to the horizon. A list, even an empty one, replaces the clouds that the weather brings.
    clouds: Option<Vec<Cloud>>, at_most(16);
    /// The trails of aircraft.
    contrails: Vec<Contrail> = "[]", at_most(16);
    /// Walls of dust, and dust that blows along the ground.
    dust: Vec<Dust> = "[]", at_most(4);
    /// Fog that lies on the ground.
    fog: Vec<Fog> = "[]", at_most(8);
    /// Boxes, spheres and voxel grids of a medium.
    volumes: Vec<Volume> = "[]", at_most(64);
    /// The mix of `welkin audio`.
    _sound: Sound;
    /// What an earlier shot has left. `welkin export state` writes it.
    carried: Option<Carried>;
});

/// A whole file, as a key.
pub const ROOT: Key = Key::new("", "A Welkin scene or sequence.", Scene::KIND, Scene::PRESENCE);
