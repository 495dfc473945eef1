//! The scenes that come with the library.

use super::Scene;

/// Pairs of a name and the text of that file in a folder.
macro_rules! scenes {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../", $folder, "/", $name, ".toml")))),*]
    };
}

const SHOWPIECES: &[(&str, &str)] =
    scenes!("scenes": "city", "maze", "door", "crossing", "station", "continent", "million");
const VALIDATION: &[(&str, &str)] = scenes!("scenes/validation":
    "door-widths", "rimea-1", "rimea-4", "rimea-6", "rimea-9", "rimea-11", "rimea-12", "rimea-15");

impl Scene {
    /// The names of the scenes that are built in to be watched. The first is the viewer's default.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        SHOWPIECES.iter().map(|&(name, _)| name)
    }

    /// The names of the scenes that are built in to be held against measured crowds.
    pub fn validation_names() -> impl Iterator<Item = &'static str> {
        VALIDATION.iter().map(|&(name, _)| name)
    }

    /// The built-in scene of this name, from either list, if there is one.
    pub fn built_in(name: &str) -> Option<Self> {
        let mut scenes = SHOWPIECES.iter().chain(VALIDATION);
        let (_, text) = scenes.find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Self::parse(text).expect("the tests read every built-in scene"))
    }
}
