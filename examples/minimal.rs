//! A hundred units walk round a wall.

use throng::{Cell, CellRect, Event, Goal, Map, Settings, Simulation, UnitDef, Vec2};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut map = Map::new(60, 30)?;
    map.fill(CellRect::new(Cell::new(30, 0), Cell::new(30, 24)), Map::WALL);
    let mut simulation = Simulation::new(map, Settings::default())?;

    let place = |n: u32| Vec2::new(2.0 + (n % 10) as f32, 2.0 + (n / 10) as f32);
    let units = simulation.spawn_many((0..100).map(|n| (place(n), UnitDef::default())))?;
    simulation.send(&units, Goal::stop_at(Vec2::new(50.0, 5.0)))?;

    let mut arrived = 0;
    while simulation.walking() > 0 && !simulation.is_gridlocked() {
        simulation.step();
        arrived += simulation.events().iter().filter(|e| matches!(e, Event::Arrived(_))).count();
    }
    println!("{arrived} units arrived in {} ticks", simulation.ticks());
    Ok(())
}
