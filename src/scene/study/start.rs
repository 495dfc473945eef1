//! Turns a scene into a study.

use std::sync::Arc;

use super::meters::Meters;
use super::{CrowdProgress, Progress, Study};
use crate::formats::LoadError;
use crate::map::Map;
use crate::scene::Scene;
use crate::scene::placement::{self, Ground, NoRoom, Request};
use crate::scene::script::Crowd;
use crate::simulation::{Simulation, SimulationError};

impl Study {
    pub(in crate::scene) fn start(scene: &Scene) -> Result<Self, LoadError> {
        let Scene { source, script, seed, .. } = scene;
        let simulation = Simulation::new(scene.map.clone(), scene.settings)
            .map_err(|error| source.error_at(scene.tick_at, error))?;
        for crowd in &script.crowds {
            crowd.kind.check(&simulation, source, crowd.at)?;
        }
        for &(place, at) in &script.places {
            simulation.check_on_map(place).map_err(|error| source.error_at(at, error))?;
        }

        let map = simulation.map();
        let grounds: Vec<Ground> = script
            .crowds
            .iter()
            .map(|crowd| ground(scene, map, crowd))
            .collect::<Result<_, _>>()?;
        let casts: Vec<Vec<(f32, u32)>> =
            script.crowds.iter().map(|crowd| largest_first(crowd, *seed)).collect();
        let requests: Vec<Request> = (grounds.iter().zip(&casts))
            .map(|(ground, cast)| Request {
                ground,
                radii: cast.iter().map(|unit| unit.0).collect(),
            })
            .collect();
        let positions = placement::place(map, &requests, *seed)
            .map_err(|NoRoom { request, room }| no_room(scene, &script.crowds[request], room))?;

        let sources = grounds.into_iter().zip(&script.crowds);
        let crowds =
            script.crowds.iter().map(|c| CrowdProgress { order: c.order, ..Default::default() });
        let mut study = Self {
            simulation,
            script: Arc::clone(script),
            fingerprint: scene.fingerprint(),
            grounds: sources.map(|(ground, crowd)| crowd.inflow.map(|_| ground)).collect(),
            progress: Progress {
                seed: *seed,
                next_event: 0,
                crowds: crowds.collect(),
                members: Vec::new(),
                last_arrival: 0,
                meters: Meters::new(script),
            },
        };
        for (index, (cast, positions)) in casts.into_iter().zip(positions).enumerate() {
            let crowd = &script.crowds[index];
            let mut places: Vec<_> = cast.into_iter().map(|unit| unit.1).zip(positions).collect();
            places.sort_unstable_by_key(|&(number, _)| number);
            let units = places.into_iter().map(|(number, at)| (at, crowd.kind.unit(*seed, number)));
            study.enter(index, units).map_err(|error| source.error_at(crowd.at, error))?;
        }
        study.fire_events();
        study.admit_from_sources();
        study.simulation.finish_planning();
        Ok(study)
    }
}

/// The radius and number of each unit that is there from the start.
fn largest_first(crowd: &Crowd, seed: u64) -> Vec<(f32, u32)> {
    let numbers = if crowd.inflow.is_some() { 0..0 } else { crowd.numbers.clone() };
    let mut cast: Vec<_> =
        numbers.map(|number| (crowd.kind.unit(seed, number).radius, number)).collect();
    cast.sort_by(|a, b| b.0.total_cmp(&a.0));
    cast
}

fn ground(scene: &Scene, map: &Map, crowd: &Crowd) -> Result<Ground, LoadError> {
    let goals =
        scene.script.orders[crowd.order].goals().first().map_or(&[][..], |goal| &goal.areas);
    let (least, largest) = (crowd.kind.least_radius(), crowd.kind.largest_radius());
    let is_one_class = map.size_class(least) == map.size_class(largest);
    let numbers = crowd.numbers.clone().take(if is_one_class { 1 } else { usize::MAX });
    let radii = numbers.map(|number| crowd.kind.unit(scene.seed, number).radius);
    let ground = Ground::new(map, crowd.area, goals, radii);

    // A source must never hold a unit that could not come out.
    if crowd.inflow.is_some() && !crowd.numbers.is_empty() {
        if map.footing(largest).regions().largest().is_none() {
            return Err(scene.source.error_at(crowd.at, SimulationError::NoRoom(largest)));
        }
        let one = Request { ground: &ground, radii: vec![largest] };
        placement::place(map, &[one], scene.seed).map_err(|_| no_room(scene, crowd, 0))?;
    }
    Ok(ground)
}

fn no_room(scene: &Scene, crowd: &Crowd, room: usize) -> LoadError {
    let place =
        if crowd.area.is_some() { "their area" } else { "the ground that leads to their goal" };
    let (least, largest) = (crowd.kind.least_radius(), crowd.kind.largest_radius());
    let radius =
        if least == largest { format!("{least}") } else { format!("{least} to {largest}") };
    let count = crowd.numbers.len();
    let cause = format!("{count} units of radius {radius} do not fit: {place} holds {room}");
    scene.source.error_at(crowd.at, cause)
}
