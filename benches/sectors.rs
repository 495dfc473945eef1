//! Large maps: getting ready, answering an order, absorbing an edit, and memory. Each figure takes
//! seconds to set up, so this is a plain program. `THRONG_MAPS` adds a real city, tiled to size.

use std::time::Instant;

use throng::*;

const GROUP: usize = 10_000;

fn milliseconds<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn continent(side: u32) -> Map {
    let text = format!("seed = 2\n[map]\ngenerate = 'continent'\nsize = [{side}, {side}]");
    Scene::parse(&text).unwrap().map().clone()
}

fn tiled(city: &Map, side: u32) -> Map {
    let rows = city.costs().chunks(city.width() as usize).cycle().take(side as usize);
    let mut costs = Vec::new();
    rows.for_each(|row| costs.extend(row.iter().cycle().take(side as usize)));
    Map::from_costs(side, side, costs).unwrap()
}

/// Cells that are spread evenly over the map, all with a way to each other.
fn places(map: &Map) -> Vec<Cell> {
    let along = |n: u32, step: u32| {
        ((u64::from(n.wrapping_mul(step)) * u64::from(map.width())) >> 32) as i32
    };
    let spread = (1..2000).map(|n| Cell::new(along(n, 3_242_174_889), along(n, 2_447_445_414)));
    let open: Vec<Cell> = spread.filter(|&cell| map.is_open(cell)).collect();
    let options = FieldOptions { metric: Metric::FourWay, ..FieldOptions::default() };
    let joined_to = |&hub: &Cell| {
        let field = FlowField::build(map, &[hub.into()], &options).unwrap();
        open.iter().copied().filter(|&cell| field.cost(cell).is_some()).collect::<Vec<_>>()
    };
    open.iter().map(joined_to).find(|joined| 2 * joined.len() > open.len()).unwrap()
}

/// Units on the cells nearest to `middle` by foot, one to a cell.
fn spawn_group(simulation: &mut Simulation, middle: Cell, count: usize) -> Vec<UnitId> {
    let options =
        FieldOptions { cost_limit: Some(2.0 * (count as f32).sqrt()), ..FieldOptions::default() };
    let field = FlowField::build(simulation.map(), &[middle.into()], &options).unwrap();
    let near = CellRect::new(middle.offset(-200, -200), middle.offset(200, 200)).cells();
    let mut cells: Vec<(u32, Cell)> =
        near.filter_map(|cell| Some((field.cost(cell)?.to_bits(), cell))).collect();
    cells.sort_unstable();
    let units: Vec<_> = cells
        .iter()
        .take(count)
        .map(|&(_, cell)| (simulation.map().centre_of(cell), UnitDef::default()))
        .collect();
    simulation.spawn_many(units).unwrap()
}

/// The order, its planning, and what the first tick takes beyond the second: the field's directions.
fn order_time(simulation: &mut Simulation, group: &[UnitId], goal: Cell) -> f64 {
    let goal = Goal::stop_at(simulation.map().centre_of(goal));
    let (_, first) = milliseconds(|| {
        simulation.send(group, goal).unwrap();
        simulation.finish_planning();
        simulation.step();
    });
    let moving =
        group.iter().filter(|&&id| simulation.unit(id).unwrap().velocity != Vec2::ZERO).count();
    assert!(moving > group.len() * 9 / 10);
    first - milliseconds(|| simulation.step()).1
}

fn report(name: &str, make: impl Fn() -> Map) {
    let (mut simulation, ready) = milliseconds(|| {
        let mut simulation = Simulation::new(make(), Settings::default()).unwrap();
        let first = simulation.spawn(Vec2::ZERO, &UnitDef::default()).unwrap();
        simulation.remove(first).unwrap();
        simulation
    });
    let (map, places) = (simulation.map().clone(), places(simulation.map()));
    let mut by_corner = places.clone();
    by_corner.sort_by_key(|cell| cell.x + cell.y);
    let mut orders = Vec::new();
    for (&from, &to) in by_corner.iter().zip(by_corner.iter().rev()).take(15) {
        let group = spawn_group(&mut simulation, from, GROUP);
        simulation.step();
        orders.push(order_time(&mut simulation, &group, to));
        group.into_iter().for_each(|id| simulation.remove(id).unwrap());
    }
    let whole =
        milliseconds(|| FlowField::build(&map, &[by_corner[0].into()], &FieldOptions::default())).1;
    let (worst, order) = (orders.iter().copied().fold(0.0, f64::max), median(orders));
    drop(map);

    for (&from, &to) in places.iter().zip(places.iter().rev()).take(64) {
        let group = spawn_group(&mut simulation, from, 3000);
        simulation.send(&group, Goal::stop_at(simulation.map().centre_of(to))).unwrap();
    }
    (0..100).for_each(|_| simulation.step());
    let fields = simulation.field_memory() as f64 / 1e6;
    let edits = places[100..500].iter().map(|&cell| {
        milliseconds(|| {
            simulation.fill(CellRect::new(cell, cell.offset(2, 2)), Map::WALL).unwrap();
            simulation.finish_planning();
        })
        .1
    });
    let edit = median(edits.collect());
    let sectors =
        Sectors::new(simulation.map(), &FieldOptions::default()).unwrap().memory() as f64 / 1e6;
    let figures = [ready, order, worst, whole, whole / order, edit, fields, sectors];
    println!("{name:<18}{}", figures.map(|figure| format!("{figure:>12.2}")).concat());
}

fn main() {
    let titles = [
        "ready ms",
        "order ms",
        "worst ms",
        "whole ms",
        "ratio",
        "edit ms",
        "fields MB",
        "sectors MB",
    ];
    println!("{:<18}{}", "map", titles.map(|title| format!("{title:>12}")).concat());
    let only: Option<u32> = std::env::args().find_map(|argument| argument.parse().ok());
    let city = std::env::var_os("THRONG_MAPS")
        .map(|folder| Map::load(std::path::Path::new(&folder).join("Berlin_0_1024.map")).unwrap());
    for side in
        [4096, 8192, 16_384].into_iter().filter(|&side| only.is_none_or(|only| only == side))
    {
        report(&format!("continent {side}²"), || continent(side));
        city.iter().for_each(|city| report(&format!("Berlin {side}²"), || tiled(city, side)));
    }
}
