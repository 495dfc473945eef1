//! The ground that a crowd may start on. Points are measured in cells, and radii in world units.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use glam::Vec2;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::map::{Cell, Footing, Map, Rect, Region, sight};

#[derive(Debug)]
pub(in crate::scene) struct Ground {
    pub bounds: Rect,
    /// Where the smallest body can stand, each within one row.
    pieces: Vec<Rect>,
    /// The area of the pieces up to and including each.
    running_area: Vec<f64>,
    /// Where the larger ones can, by size class.
    wider: BTreeMap<u16, Reach>,
}

/// Where bodies of one size class can stand, and the regions from which they can reach their goal.
#[derive(Debug)]
struct Reach {
    footing: Arc<Footing>,
    /// `None` for all.
    regions: Option<HashSet<Region>>,
}

impl Reach {
    fn new(map: &Map, radius: f32, goals: &[Rect]) -> Self {
        let regions = (!goals.is_empty()).then(|| regions_at(map, radius, goals));
        Self { footing: map.footing(radius), regions }
    }

    fn has(&self, region: Region) -> bool {
        self.regions.as_ref().is_none_or(|regions| regions.contains(&region))
    }
}

/// The regions in which a body can stand on `areas`, in world units, or the nearest if they lie in
/// a wall.
pub(in crate::scene) fn regions_at(map: &Map, radius: f32, areas: &[Rect]) -> HashSet<Region> {
    let footing = map.footing(radius);
    let (all, areas) = (footing.regions(), areas.iter().map(|&area| map.in_cells(area)));
    let runs = areas.clone().flat_map(|area| all.runs_in(map.cells_under(area)));
    let mut found: HashSet<Region> = runs.map(|(_, run)| run.region).collect();
    if found.is_empty() {
        let holds =
            areas.take(1).filter_map(|first| all.foothold(Cell::containing(first.centre())));
        found.extend(holds.map(|hold| hold.1));
    }
    found
}

impl Ground {
    /// For bodies with these `radii`: the `area`, or else wherever one of the `goals` can be reached from.
    pub fn new(
        map: &Map,
        area: Option<Rect>,
        goals: &[Rect],
        radii: impl Iterator<Item = f32>,
    ) -> Self {
        let goals = if area.is_some() { &[] } else { goals };
        let area = map.in_cells(area.unwrap_or(Rect::from_size(map.world_size())));
        let mut wider = BTreeMap::new();
        for radius in radii {
            wider.entry(map.size_class(radius)).or_insert_with(|| Reach::new(map, radius, goals));
        }
        let smallest = wider.pop_first();
        let runs = smallest.iter().flat_map(|(_, reach)| {
            let runs = reach.footing.regions().runs_in(map.cells_under(area));
            runs.filter(|(_, run)| reach.has(run.region))
        });
        let pieces: Vec<Rect> = runs
            .map(|(y, run)| {
                Rect::new(run.first as f32, y as f32, (run.last + 1) as f32, (y + 1) as f32)
            })
            .map(|run| Rect { min: area.clamp(run.min), max: area.clamp(run.max) })
            .collect();
        // A line or a point has no area, but can still hold units.
        let areas = pieces.iter().map(|piece| (piece.max - piece.min).max(Vec2::splat(1e-3)));
        let running_area = areas.scan(0.0, |sum, size| {
            *sum += f64::from(size.x * size.y);
            Some(*sum)
        });
        Self { bounds: area, running_area: running_area.collect(), pieces, wider }
    }

    pub fn area(&self) -> f64 {
        self.running_area.last().copied().unwrap_or(0.0)
    }

    /// The first point, unless there is no ground.
    pub fn corner(&self) -> Option<Vec2> {
        self.pieces.first().map(|piece| piece.min)
    }

    /// Whether a body can stand on one of the ground's points.
    pub fn holds(&self, map: &Map, point: Vec2, radius: f32) -> bool {
        let has_footing = |reach: &Reach| {
            reach.footing.regions().at(Cell::containing(point)).is_some_and(|at| reach.has(at))
        };
        // A body that fits exactly must not be refused for the rounding of radius / cell size.
        sight::is_clear(map.walkable(), point, point, 0.9999 * radius / map.cell_size())
            && (self.wider.is_empty()
                || self.wider.get(&map.size_class(radius)).is_none_or(has_footing))
    }

    /// There must be some ground.
    pub fn random_point(&self, rng: &mut Xoshiro256PlusPlus) -> Vec2 {
        let share = rng.random::<f64>() * self.area();
        let piece = self.pieces[self.running_area.partition_point(|&sum| sum < share)];
        piece.min + (piece.max - piece.min) * Vec2::new(rng.random(), rng.random())
    }

    /// The point nearest to the centre of the cell that holds `point`.
    pub fn centre_near(&self, point: Vec2) -> Vec2 {
        self.bounds.clamp(Cell::containing(point).centre())
    }

    /// The point nearest to the centre of each cell. A body may fit there and nowhere around.
    pub fn centres(&self) -> impl Iterator<Item = Vec2> {
        self.pieces.iter().flat_map(|piece| {
            let first = Cell::containing(piece.min);
            let cells = (piece.max.x.ceil() as i32 - first.x).max(1);
            (0..cells).map(move |x| piece.clamp(first.offset(x, 0).centre()))
        })
    }

    /// The points of a lattice that lie on the ground. Every other row is moved along by `stagger`.
    pub fn lattice(&self, origin: Vec2, spacing: Vec2, stagger: f32) -> impl Iterator<Item = Vec2> {
        let (origin, spacing) = (origin.as_dvec2(), spacing.as_dvec2());
        let between = |origin: f64, spacing: f64, low: f32, high: f32| {
            let [low, high] = [low, high].map(|end| (f64::from(end) - origin) / spacing);
            let end = if low == high { high.floor() + 1.0 } else { high.ceil() };
            (low.ceil() as i64..end as i64).map(move |n| (n, (origin + n as f64 * spacing) as f32))
        };
        self.pieces.iter().flat_map(move |piece| {
            between(origin.y, spacing.y, piece.min.y, piece.max.y).flat_map(move |(row, y)| {
                let origin = origin.x + (row & 1) as f64 * f64::from(stagger) * spacing.x;
                between(origin, spacing.x, piece.min.x, piece.max.x)
                    .map(move |(_, x)| Vec2::new(x, y))
            })
        })
    }
}
