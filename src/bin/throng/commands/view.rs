//! `throng view`.

use std::path::{Path, PathBuf};

use throng::Scene;

use crate::failure::Failure;

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// A scene file, a built-in scene's name, or a bare map file [default: city]
    scene: Option<PathBuf>,
    /// Time the frames at each zoom and with each overlay [default scenes: million, continent]
    #[arg(long)]
    benchmark: bool,
    /// Keep all text that the window shows in this file, with its places, for scripts that drive it
    #[arg(long, value_name = "FILE", conflicts_with = "benchmark")]
    transcript: Option<PathBuf>,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let default = Scene::built_in_names().next().map(PathBuf::from).unwrap_or_default();
    let name = arguments.scene.as_ref().unwrap_or(&default);
    open(arguments, name, super::open_scene(name)?).map_err(|failure| match failure {
        Failure::System(why) => Failure::System(format!(
            "{why}. To run without a window, use `throng run {}`",
            name.display()
        )),
        other => other,
    })
}

#[cfg(feature = "viewer")]
fn open(arguments: &Arguments, name: &Path, scene: Scene) -> Result<(), Failure> {
    if arguments.benchmark {
        crate::viewer::benchmark(arguments.scene.clone().map(|name| (name, scene)))
    } else {
        crate::viewer::show(scene, name, arguments.transcript.as_deref())
    }
}

#[cfg(not(feature = "viewer"))]
fn open(_: &Arguments, _: &Path, _: Scene) -> Result<(), Failure> {
    Err(Failure::System("this build has no viewer".into()))
}
