//! The hint for a key that is misspelt, or in the wrong place.

use super::diagnostic::{Mistake, excerpt, nearest, suggest};
use super::key::{Key, all_paths};
use super::keys::ROOT;
use super::merge::joined;

const MOST_PLACES: usize = 3;

/// `path` starts with a name that is not among `keys`, which are those of the section that messages call `label`.
pub fn unknown_key(keys: &[Key], label: &str, path: &[&str]) -> Mistake {
    let names: Vec<&str> = keys.iter().map(Key::name).collect();
    let label = label.trim_start_matches("tracks").trim_start_matches('.');
    let places = places(path[0], label);
    let lacks_unit = names.iter().any(|name| name.strip_prefix(path[0]).is_some_and(|rest| rest.starts_with('_')));
    // A slip of one letter is likelier than a key from another part of the file.
    let is_slip = names.iter().any(|name| strsim::osa_distance(name, path[0]) == 1 && name.len() > 3);
    let fix = if path[0].contains([':', '=']) {
        "write `key: value`, with a space after the colon".into()
    } else if let Some(name) = path[0].strip_suffix("_f").map(|stem| format!("{stem}_c"))
        && names.contains(&name.as_str())
    {
        format!("write the unit after the number, as in `{name}: 41 °F`")
    } else if !places.is_empty() && !lacks_unit && !is_slip {
        format!("move it to {}, and check the indentation", places.join(" or "))
    } else if let Some(name) = nearest(path[0], names.iter().copied()) {
        format!("did you mean {}?", excerpt(&joined(label, &[&[name], &path[1..]].concat().join("."))))
    } else {
        suggest(path[0], &names)
    };
    Mistake::new("there is no such key", fix)
}

/// The paths of the keys with this name that share the longest start with `label`, whose items they keep. The shortest come first.
fn places(name: &str, label: &str) -> Vec<String> {
    let here: Vec<&str> = label.split('.').collect();
    let place = |(path, _): (String, _)| {
        let parts: Vec<&str> = path.split('.').collect();
        let is_same = |(a, b): &(&&str, &&str)| a.split('[').next() == b.split('[').next();
        let shared = here.iter().zip(&parts[..parts.len() - 1]).take_while(is_same).count();
        (shared, parts.len(), [&here[..shared], &parts[shared..]].concat().join("."))
    };
    let named = all_paths(ROOT.children(), "[0]").into_iter().filter(|(_, key)| key.name() == name);
    let mut places: Vec<_> = named.map(place).collect();
    let nearest = places.iter().map(|place| place.0).max();
    places.retain(|place| Some(place.0) == nearest);
    places.sort_by_key(|place| place.1);
    places.into_iter().take(MOST_PLACES).map(|place| place.2).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misplaced_key_is_led_to_the_nearest_place_in_its_own_item() {
        assert_eq!(places("tint", "clouds[0].heroes[0]"), ["clouds[0].tint"]);
        assert_eq!(places("tint", "clouds[2].heroes[1].funnel"), ["clouds[2].tint"]);
        assert_eq!(places("lean_deg", "clouds[1]"), ["clouds[1].heroes[0].lean_deg"]);
        assert_eq!(places("speed_m_s", "regions[3]")[0], "regions[3].wind.speed_m_s");
        assert_eq!(places("time_of_day", "location")[0], "time_of_day");
        assert_eq!(places("wind", "")[0], "weather.wind");
    }
}
