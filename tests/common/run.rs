//! A simulation under the checker's eye.

use throng::{
    Event, Goal, Map, Scene, Settings, Simulation, Unit, UnitDef, UnitId, UnitState, Vec2,
};

use super::checker::Checker;

pub struct Run {
    pub simulation: Simulation,
    pub checker: Checker,
    /// The time and state of each unit when it arrived.
    pub arrivals: Vec<(f32, Unit)>,
}

impl Run {
    pub fn new(simulation: Simulation) -> Self {
        Self { checker: Checker::new(&simulation), simulation, arrivals: Vec::new() }
    }

    pub fn scene(text: &str, seed: u64) -> Self {
        let mut scene = Scene::parse(text).unwrap();
        scene.seed = seed;
        Self::new(scene.simulation().unwrap())
    }

    /// A unit on each `S` of a typed map walks to the `G`.
    pub fn on(rows: &str, unit: UnitDef) -> Self {
        let map = Map::from_rows(&rows.replace(['S', 'G'], ".")).unwrap();
        let symbols: Vec<_> =
            map.bounds().cells().zip(rows.chars().filter(|c| !c.is_whitespace())).collect();
        let find =
            |wanted| symbols.iter().filter(move |s| s.1 == wanted).map(|s| map.centre_of(s.0));
        let mut simulation = Simulation::new(map.clone(), Settings::default()).unwrap();
        simulation.spawn_many(find('S').map(|at| (at, unit))).unwrap();
        simulation.send_all(Goal::stop_at(find('G').next().unwrap())).unwrap();
        Self::new(simulation)
    }

    /// Default units, each with a start and a goal of its own.
    pub fn journeys(map: Map, journeys: impl IntoIterator<Item = (Vec2, Vec2)>) -> Self {
        let mut simulation = Simulation::new(map, Settings::default()).unwrap();
        for (from, to) in journeys {
            let unit = simulation.spawn(from, &UnitDef::default()).unwrap();
            simulation.send(&[unit], Goal::stop_at(to)).unwrap();
        }
        simulation.finish_planning();
        Self::new(simulation)
    }

    pub fn seconds(&self) -> f32 {
        self.simulation.ticks() as f32 * self.simulation.settings().tick
    }

    pub fn step(&mut self) {
        self.simulation.step();
        self.checker.check(&self.simulation);
        for event in self.simulation.events() {
            if let Event::Arrived(unit) = event {
                self.arrivals.push((self.seconds(), *unit));
            }
        }
    }

    pub fn for_seconds(&mut self, seconds: f32) {
        let end = self.seconds() + seconds;
        while self.seconds() < end {
            self.step();
        }
    }

    /// Steps until no unit walks, and returns the time.
    #[track_caller]
    pub fn until_arrived(&mut self, deadline: f32) -> f32 {
        self.watch_until_arrived(deadline, |_| {})
    }

    /// The same, showing `watch` every unit on every tick.
    #[track_caller]
    pub fn watch_until_arrived(&mut self, deadline: f32, mut watch: impl FnMut(Unit)) -> f32 {
        while self.simulation.walking() > 0 {
            let left = self.simulation.walking();
            assert!(
                self.seconds() < deadline,
                "{left} still walk after {deadline} s, such as {:?}",
                self.simulation.units().find(|unit| unit.state == UnitState::Walking)
            );
            self.step();
            self.simulation.units().for_each(&mut watch);
        }
        self.seconds()
    }

    pub fn ids(&self) -> Vec<UnitId> {
        let mut ids: Vec<UnitId> = self.simulation.units().map(|unit| unit.id).collect();
        ids.sort();
        ids
    }

    /// Arrivals a second, without the first and last tenth.
    pub fn flow(&self) -> f32 {
        let (first, last) = (self.arrivals.len() / 10, self.arrivals.len() * 9 / 10);
        (last - first) as f32 / (self.arrivals[last].0 - self.arrivals[first].0)
    }
}

/// A typed map in each of its eight mirrorings and rotations.
pub fn turned_every_way(rows: &str) -> Vec<String> {
    let mut grid: Vec<Vec<char>> =
        rows.split_whitespace().map(|row| row.chars().collect()).collect();
    let mut turn = |way| {
        if way % 2 == 0 {
            grid.reverse();
        } else {
            grid = (0..grid[0].len()).map(|x| grid.iter().map(|row| row[x]).collect()).collect();
        }
        grid.iter().map(|row| row.iter().collect::<String>() + "\n").collect()
    };
    (0..8).map(&mut turn).collect()
}

/// The `[map]` table of a floor with walls, all in metres.
pub fn floor(size: [f32; 2], cell: f32, walls: &[[f32; 4]]) -> String {
    let centres =
        |length: f32| (0..(length / cell).round() as u32).map(|n| (n as f32 + 0.5) * cell);
    let is_wall =
        |x, y| walls.iter().any(|&[x0, y0, x1, y1]| (x0..x1).contains(&x) && (y0..y1).contains(&y));
    let row = |y| {
        centres(size[0]).map(|x| if is_wall(x, y) { '#' } else { '.' }).collect::<String>() + "\n"
    };
    format!(
        "[map]\ncell_size = {cell}\nrows = '''\n{}'''\n",
        centres(size[1]).map(row).collect::<String>()
    )
}

/// A `[[crowd]]` table. More keys may follow it.
pub fn crowd(count: usize, area: [f32; 4], goal: &[f32], on_arrival: &str) -> String {
    format!(
        "[[crowd]]\ncount = {count}\narea = {area:?}\ngoal = {goal:?}\non_arrival = '{on_arrival}'\n"
    )
}
