//! Turns a scene into a simulation.

use std::collections::HashSet;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::Scene;
use super::file::CrowdTable;
use super::placement::{Ground, Placer};
use crate::formats::LoadError;
use crate::map::{Cell, Map, Rect, Region};
use crate::simulation::{Simulation, SimulationError};

pub(super) fn simulation(scene: &Scene) -> Result<Simulation, LoadError> {
    let Scene { source, map, crowds, .. } = scene;
    let mut simulation = Simulation::new(map.clone(), scene.settings)
        .map_err(|error| source.error_at(scene.tick_at, error))?;

    let mut total = 0_u64;
    for crowd in crowds {
        total = total.saturating_add(*crowd.count.get_ref());
        check(scene, &simulation, crowd, total)?;
    }
    let largest_radius = crowds.iter().map(|crowd| crowd.unit(0).radius).fold(0.0, f32::max);
    let mut placer = Placer::new(map, total as usize, largest_radius);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(scene.seed);
    for (crowd, number) in crowds.iter().zip(0..) {
        let (count, unit) = (*crowd.count.get_ref() as usize, crowd.unit(number));
        let positions =
            placer.place(&ground(map, crowd), count, unit.radius, &mut rng).map_err(|room| {
                let place = if crowd.area.is_some() {
                    "their area"
                } else {
                    "the ground that leads to their goal"
                };
                let cause = format!(
                    "{count} units of radius {} do not fit: {place} holds {room}",
                    unit.radius
                );
                source.blame(&crowd.count, cause)
            })?;
        let blame = |error: SimulationError| source.blame(&crowd.count, error);
        let ids =
            simulation.spawn_many(positions.into_iter().map(|at| (at, unit))).map_err(blame)?;
        if let Some(goal) = crowd.goal() {
            simulation.send(&ids, goal).map_err(blame)?;
        }
    }
    simulation.finish_planning();
    Ok(simulation)
}

/// `total` counts the units up to and including this crowd's.
fn check(
    scene: &Scene,
    simulation: &Simulation,
    crowd: &CrowdTable,
    total: u64,
) -> Result<(), LoadError> {
    let source = &scene.source;
    if total > Simulation::MAX_UNITS as u64 {
        return Err(source.blame(&crowd.count, SimulationError::TooManyUnits));
    }
    let unit = crowd.unit(0);
    simulation.check_unit(&unit).map_err(|error| {
        let is_radius = matches!(error, SimulationError::OutOfRange { name: "radius", .. });
        // A default can be out of range too, for a map of very large or small cells.
        let value = if is_radius { &crowd.radius } else { &crowd.speed };
        source
            .error_at(value.as_ref().map_or(crowd.count.span(), |value| value.span()).start, error)
    })?;
    for place in crowd.area.iter().chain(&crowd.goal) {
        simulation.check_on_map(place.get_ref().0).map_err(|error| source.blame(place, error))?;
    }
    Ok(())
}

/// Where a crowd starts: in its area, or else wherever its goal can be reached from.
fn ground(map: &Map, crowd: &CrowdTable) -> Ground {
    let radius = crowd.unit(0).radius;
    let whole = map.in_cells(Rect::from_size(map.world_size()));
    match (&crowd.area, &crowd.goal) {
        (Some(area), _) => Ground::new(map, map.in_cells(area.get_ref().0), radius, |_| true),
        (None, None) => Ground::new(map, whole, radius, |_| true),
        (None, Some(goal)) => {
            let regions = regions_at(map, map.in_cells(goal.get_ref().0), radius);
            Ground::new(map, whole, radius, |region| regions.contains(&region))
        }
    }
}

/// The regions that a goal touches, or the nearest if it lies in a wall.
fn regions_at(map: &Map, goal: Rect, radius: f32) -> HashSet<Region> {
    let footing = map.footing(radius);
    let regions = footing.regions();
    let mut found: HashSet<Region> =
        regions.runs_in(map.cells_under(goal)).map(|(_, run)| run.region).collect();
    if found.is_empty() {
        let nearest = regions.nearest(Cell::containing(goal.centre()), |_| true);
        found.extend(nearest.and_then(|cell| regions.at(cell)));
    }
    found
}
