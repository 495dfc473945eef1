//! Where the units of a comparison start, and where they go.

use std::collections::HashMap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use throng::{
    Cell, FieldOptions, FlowField, Map, PathOptions, Pathfinder, Scene, Settings, Simulation,
    UnitDef, Vec2,
};

/// Centres are at least this many radii apart, which leaves room to walk.
const SPACING: f32 = 2.4;

/// The map of a scene, with the body and the goal of its first crowd that has one.
pub struct Journeys<'a> {
    pub map: &'a Map,
    pub settings: Settings,
    pub unit: UnitDef,
    pub goal: Cell,
    /// Spread over all the ground that leads to the goal. There are fewer than asked for if it is full.
    pub places: Vec<Vec2>,
}

impl<'a> Journeys<'a> {
    pub fn of(scene: &'a Scene, count: usize) -> Result<Self, String> {
        let (map, settings) = (scene.map(), scene.settings);
        let crowd = scene.crowds().find_map(|(unit, goal)| Some((unit, goal?)));
        let (unit, goal) = crowd.ok_or("no crowd has a goal, so there is nothing to compare")?;
        Simulation::new(map.clone(), settings)
            .and_then(|mut trial| {
                trial.spawn(Vec2::ZERO, &unit).and_then(|_| trial.send_all(goal.clone()))
            })
            .map_err(|error| error.to_string())?;

        let wanted = map.cell_at(
            goal.areas[0].centre().clamp(Vec2::ZERO, map.world_size() - map.cell_size() / 2.0),
        );
        let mut finder =
            Pathfinder::new(PathOptions { radius: unit.radius, ..PathOptions::default() });
        let fits = |&cell: &Cell| finder.find(map, cell, cell).is_ok_and(|route| route.is_some());
        let goal = outwards_from(wanted, map).find(fits).ok_or("the units fit nowhere")?;
        let options = FieldOptions { radius: unit.radius, ..FieldOptions::default() };
        let field =
            FlowField::build(map, &[goal.into()], &options).map_err(|error| error.to_string())?;
        if field.reached() == 1 && map.costs().iter().filter(|&&cost| cost != Map::WALL).count() > 1
        {
            return Err(format!(
                "no other cell has a route to the goal {goal}, so there is nothing to compare"
            ));
        }
        Ok(Self {
            map,
            settings,
            unit,
            goal,
            places: scatter(map, &field, unit.radius, count, scene.seed)
                .unwrap_or_else(|| vec![map.centre_of(goal)]),
        })
    }

    /// The start and the goal of a unit, whose number may be beyond the places.
    pub fn get(&self, unit: usize, is_shared: bool) -> (Cell, Cell) {
        let cell = |number: usize| self.map.cell_at(self.places[number % self.places.len()]);
        (cell(unit), if is_shared { self.goal } else { cell(unit + self.places.len() / 2) })
    }
}

/// The map's cells, in ever wider squares.
fn outwards_from(middle: Cell, map: &Map) -> impl Iterator<Item = Cell> {
    let rings = (0..map.width().max(map.height()) as i32).flat_map(move |far| {
        (-far..=far)
            .flat_map(move |along| [(along, -far), (along, far), (-far, along), (far, along)])
    });
    rings.map(move |(dx, dy)| middle.offset(dx, dy)).filter(|&cell| map.is_open(cell))
}

/// Up to `count` points of a lattice on the field's ground in random order, if it has any.
fn scatter(
    map: &Map,
    field: &FlowField,
    radius: f32,
    count: usize,
    seed: u64,
) -> Option<Vec<Vec2>> {
    let in_cells = SPACING * radius / map.cell_size();
    let (per_side, stride) = ((1.0 / in_cells).clamp(1.0, 400.0) as u64, in_cells.ceil() as i32);
    let per_cell = per_side * per_side;
    // A huge map is thinned out, evenly.
    let some_cells = map.bounds().cells().step_by((map.costs().len() >> 22) | 1);
    let on_lattice = |cell: &Cell| cell.x % stride == 0 && cell.y % stride == 0;
    let cells: Vec<Cell> =
        some_cells.filter(on_lattice).filter(|&cell| field.cost(cell).is_some()).collect();
    let (mut rng, total) = (Xoshiro256PlusPlus::seed_from_u64(seed), cells.len() as u64 * per_cell);
    // The first steps of a shuffle, which keeps only the entries that it has moved.
    let mut moved = HashMap::new();
    let mut draw = |first: u64| {
        let (other, displaced) =
            (rng.random_range(first..total), moved.get(&first).copied().unwrap_or(first));
        let point = moved.insert(other, displaced).unwrap_or(other);
        let within = Vec2::new((point % per_side) as f32, (point % per_cell / per_side) as f32);
        map.centre_of(cells[(point / per_cell) as usize])
            + ((within + 0.5) / per_side as f32 - 0.5) * map.cell_size()
    };
    (total > 0).then(|| (0..total.min(count as u64)).map(&mut draw).collect())
}
