//! Times whole frames in the real window, at each zoom and with each overlay.

use std::path::{Path, PathBuf};
use std::time::Instant;

use macroquad::prelude::next_frame;
use throng::{Scene, Vec2};

use super::action::{Action, Overlay, Tool};
use super::model::Model;
use super::{Workbench, window};
use crate::failure::Failure;
use crate::output;

const USUAL_SCENES: [&str; 2] = ["million", "continent"];
/// Times the view that fits the map.
const ZOOMS: [f32; 6] = [1.0, 3.0, 8.0, 32.0, 128.0, 1024.0];
const FRAMES: usize = 12;
const TICKS_BEFORE: u64 = 10;

/// An overlay, and whether arrows and sectors are drawn on it.
const LOOKS: [(&str, Overlay, bool, bool); 7] = [
    ("plain", Overlay::Plain, false, false),
    ("cost", Overlay::Cost, false, false),
    ("distance", Overlay::Distance, false, false),
    ("+ arrows", Overlay::Distance, true, false),
    ("density", Overlay::Density, false, false),
    ("clearance", Overlay::Clearance, false, false),
    ("sectors", Overlay::Plain, false, true),
];

/// With no scene, it takes the one with the most units and then the one with the largest map.
pub fn benchmark(scene: Option<(PathBuf, Scene)>) -> Result<(), Failure> {
    let built_in = |name: &str| (name.into(), Scene::built_in(name).expect("it is built in"));
    let scenes = scene.map_or_else(|| USUAL_SCENES.map(built_in).into(), |scene| vec![scene]);
    window::open(false, async move {
        for (name, scene) in scenes {
            measure(&name, scene).await?;
        }
        Ok(())
    })
}

async fn measure(name: &Path, scene: Scene) -> Result<(), Failure> {
    let mut workbench = Workbench::new(Model::new(name, scene).map_err(Failure::BadInput)?);
    workbench
        .until(|model| model.frame().is_some_and(|f| f.snapshots[0].ticks >= TICKS_BEFORE))
        .await;
    workbench.model.apply(Action::TogglePause);
    let heading = format!("{}: median ms a frame while panning, by zoom", name.display());
    output::print(format!("{heading}\n{}", row("", ZOOMS.map(|zoom| format!("{zoom}×")))))?;
    for (label, overlay, arrows, sectors) in LOOKS {
        let model = &mut workbench.model;
        (model.overlay, model.shows_arrows, model.shows_sectors) = (overlay, arrows, sectors);
        output::print(row(label, workbench.tour().await))?;
    }
    workbench.model.shows_sectors = false;
    workbench.model.apply(Action::Speed(usize::MAX));
    workbench.model.apply(Action::TogglePause);
    output::print(row("ticking", workbench.tour().await) + "\n")
}

fn row(label: &str, cells: impl IntoIterator<Item = String>) -> String {
    cells.into_iter().fold(format!("{label:10}"), |row, cell| format!("{row}{cell:>8}"))
}

impl Workbench {
    async fn until(&mut self, holds: impl Fn(&Model) -> bool) {
        while !holds(&self.model) {
            self.frame(None);
            next_frame().await;
        }
    }

    /// Each zoom is round a unit, so that the view is never empty. Panning defeats every cache.
    async fn tour(&mut self) -> Vec<String> {
        let middle = self.model.viewport().size / 2.0;
        let clicks =
            [Action::Fit, Action::Use(Tool::Follow), Action::Press(middle), Action::Release];
        clicks.into_iter().for_each(|action| self.model.apply(action));
        self.until(|model| {
            let snapshot = model.frame().map(|frame| &frame.snapshots[0]);
            snapshot.is_none_or(|shot| {
                shot.interest == model.interest() && (shot.followed.is_some() || shot.units == 0)
            })
        })
        .await;
        let (mut medians, mut zoomed) = (Vec::new(), 1.0);
        for zoom in ZOOMS {
            let factor = zoom / std::mem::replace(&mut zoomed, zoom);
            self.model.apply(Action::Zoom { factor, about: middle });
            let mut times = Vec::new();
            for frame in 0..FRAMES {
                let start = Instant::now();
                self.model.apply(Action::Pan(Vec2::splat(if frame % 2 == 0 { 5.0 } else { -5.0 })));
                self.frame(None);
                next_frame().await;
                times.push(start.elapsed());
            }
            times.sort();
            medians.push(format!("{:.1}", times[FRAMES / 2].as_secs_f64() * 1e3));
        }
        medians
    }
}
