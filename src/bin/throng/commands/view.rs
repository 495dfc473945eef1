//! `throng view`.

use std::path::PathBuf;

use crate::failure::Failure;

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// A scene file, a built-in scene's name, or a bare map file [default: city]
    scene: Option<PathBuf>,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let default = throng::Scene::built_in_names().next().map(PathBuf::from).unwrap_or_default();
    let name = arguments.scene.as_ref().unwrap_or(&default);
    show(super::open_scene(name)?, &name.display().to_string()).map_err(|failure| match failure {
        Failure::System(why) => Failure::System(format!(
            "{why}. To run without a window, use `throng run {}`",
            name.display()
        )),
        other => other,
    })
}

#[cfg(feature = "viewer")]
use crate::viewer::show;

#[cfg(not(feature = "viewer"))]
fn show(_: throng::Scene, _: &str) -> Result<(), Failure> {
    Err(Failure::System("this build has no viewer".into()))
}
