//! The crowds of a map for which no scene lists any.

use std::collections::HashSet;

use toml::Spanned;

use super::file::CrowdTable;
use super::placement::regions_at;
use super::values::{Spot, Target};
use crate::formats::{MapObject, Role};
use crate::map::{Cell, Map, Rect};
use crate::nav::OnArrival;

const CELLS_PER_UNIT_ANYWHERE: usize = 4;
/// In a crowd whose size nobody gave.
const MOST_UNITS: usize = 100_000;
/// Units a second from a spawn point, which holds only one at a time.
const RATE_FROM_A_POINT: f64 = 2.0;

/// A crowd for each spawn object. Errors about them point to `at`.
pub(super) fn spawned(map: &Map, objects: &[MapObject], at: usize) -> Vec<CrowdTable> {
    let (goals, mut names) = (goals(objects), HashSet::new());
    let crowd = |spawn: &MapObject| {
        let count =
            spawn.count.unwrap_or_else(|| open_area(map, spawn.area).clamp(1, MOST_UNITS) as u64);
        let own = spawn.goal.map(|goal| [&objects[goal]]);
        let goals = own.as_ref().map_or(&goals[..], |own| own);
        let is_named = !spawn.name.is_empty() && names.insert(spawn.name.clone());
        let is_point = spawn.area.min.cmpeq(spawn.area.max).any();
        CrowdTable {
            name: is_named.then(|| placed(at, spawn.name.clone())),
            area: Some(target(at, [spawn.area])),
            rate: (is_point && count > 1).then(|| placed(at, RATE_FROM_A_POINT)),
            ..heading_for(goals, || middle(map, Some(spawn.area)), count, at)
        }
    };
    objects.iter().filter(|object| object.role == Some(Role::Spawn)).map(crowd).collect()
}

/// A crowd on all the ground that leads to the map's goals, or else to the middle of its largest
/// region.
pub(super) fn anywhere(map: &Map, objects: &[MapObject]) -> Option<CrowdTable> {
    let (goals, middle) = (goals(objects), middle(map, None)?);
    let areas =
        if goals.is_empty() { vec![middle] } else { goals.iter().map(|it| it.area).collect() };
    let footing = map.footing(0.0);
    let regions = regions_at(map, 0.0, &areas).into_iter();
    let cells: usize = regions.map(|it| footing.regions().sizes()[it as usize] as usize).sum();
    let count = cells.div_ceil(CELLS_PER_UNIT_ANYWHERE).min(MOST_UNITS);
    Some(heading_for(&goals, || Some(middle), count as u64, 0))
}

fn goals(objects: &[MapObject]) -> Vec<&MapObject> {
    objects.iter().filter(|object| matches!(object.role, Some(Role::Goal | Role::Exit))).collect()
}

fn heading_for(
    goals: &[&MapObject],
    otherwise: impl FnOnce() -> Option<Rect>,
    count: u64,
    at: usize,
) -> CrowdTable {
    let crowd = CrowdTable::of(placed(at, count));
    if goals.is_empty() {
        return CrowdTable { goal: otherwise().map(|area| target(at, [area])), ..crowd };
    }
    let leaves = goals.iter().all(|goal| goal.role == Some(Role::Exit));
    CrowdTable {
        goal: Some(target(at, goals.iter().map(|goal| goal.area))),
        on_arrival: if leaves { OnArrival::Leave } else { OnArrival::Stop },
        ..crowd
    }
}

/// The point nearest to the map's middle, in a region that `from` touches or else in the largest.
fn middle(map: &Map, from: Option<Rect>) -> Option<Rect> {
    let footing = map.footing(0.0);
    let regions = footing.regions();
    let region = match from {
        Some(area) => {
            let touched = regions_at(map, 0.0, &[area]).into_iter();
            touched.max_by_key(|&region| (regions.sizes()[region as usize], region))?
        }
        None => regions.largest()?.0,
    };
    let middle = Cell::new(map.width() as i32 / 2, map.height() as i32 / 2);
    Some(map.centre_of(regions.nearest(middle, |other| other == region)?).into())
}

/// In square world units.
fn open_area(map: &Map, area: Rect) -> usize {
    let (footing, cells) = (map.footing(0.0), map.in_cells(area));
    let runs = footing.regions().runs_in(map.cells_under(cells));
    let pieces = runs.map(|(y, run)| {
        let piece = Rect::new(run.first as f32, y as f32, (run.last + 1) as f32, (y + 1) as f32);
        f64::from(
            ((cells.clamp(piece.max) - cells.clamp(piece.min)) * map.cell_size()).element_product(),
        )
    });
    pieces.sum::<f64>().round() as usize
}

fn placed<T>(at: usize, value: T) -> Spanned<T> {
    Spanned::new(at..at, value)
}

fn target(at: usize, areas: impl IntoIterator<Item = Rect>) -> Spanned<Target> {
    placed(at, Target(areas.into_iter().map(Spot::At).collect()))
}
