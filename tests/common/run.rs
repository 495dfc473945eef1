//! A simulation under the checker's eye.

use throng::{
    Event, Goal, Map, Scene, Settings, Simulation, Unit, UnitDef, UnitId, UnitState, Vec2,
};

use super::checker::Checker;
use super::turning;

pub struct Run {
    pub simulation: Simulation,
    pub checker: Checker,
    /// The time and state of each unit when it arrived.
    pub arrivals: Vec<(f32, Unit)>,
    /// Those that have been reported as blocked.
    pub blocked: Vec<Unit>,
    way: u64,
}

impl Run {
    pub fn new(simulation: Simulation) -> Self {
        Self {
            checker: Checker::new(&simulation),
            simulation,
            arrivals: Vec::new(),
            blocked: Vec::new(),
            way: 0,
        }
    }

    pub fn scene(text: &str, seed: u64) -> Self {
        let mut scene = Scene::parse(text).unwrap();
        scene.seed = seed;
        Self::new(scene.simulation().unwrap())
    }

    /// Each seed also mirrors and rotates the scene in one of eight ways.
    pub fn turned(text: &str, seed: u64) -> Self {
        Self { way: seed % 8, ..Self::scene(&turning::turned(text, seed % 8), seed) }
    }

    /// The units, at their places in the scene as it was written.
    pub fn units(&self) -> impl Iterator<Item = Unit> {
        self.simulation.units().map(|unit| self.upright(unit))
    }

    fn upright(&self, mut unit: Unit) -> Unit {
        unit.position =
            turning::upright(unit.position, self.simulation.map().world_size(), self.way);
        unit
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
            match *event {
                Event::Arrived(unit) => self.arrivals.push((self.seconds(), self.upright(unit))),
                Event::Blocked(unit) => self.blocked.push(unit),
                _ => {}
            }
        }
    }

    pub fn for_seconds(&mut self, seconds: f32) {
        let end = self.seconds() + seconds;
        while self.seconds() < end {
            self.step();
        }
    }

    /// Steps until no unit walks.
    #[track_caller]
    pub fn until_still(&mut self, deadline: f32) {
        while self.is_walking_in_time(deadline) {
            self.step();
        }
    }

    /// Steps until all have arrived, and returns the time.
    #[track_caller]
    pub fn until_arrived(&mut self, deadline: f32) -> f32 {
        self.until_still(deadline);
        let stranded = self.simulation.units().find(|unit| unit.state == UnitState::Stranded);
        assert_eq!(stranded, None);
        self.seconds()
    }

    /// The same, showing `watch` every unit on every tick.
    #[track_caller]
    pub fn watch_until_arrived(&mut self, deadline: f32, mut watch: impl FnMut(Unit)) -> f32 {
        while self.is_walking_in_time(deadline) {
            self.step();
            self.units().for_each(&mut watch);
        }
        self.until_arrived(deadline)
    }

    #[track_caller]
    fn is_walking_in_time(&self, deadline: f32) -> bool {
        let left = self.simulation.walking();
        let walks = |unit: &Unit| matches!(unit.state, UnitState::Walking | UnitState::Blocked);
        assert!(
            left == 0 || self.seconds() < deadline,
            "{left} still walk after {deadline} s in way {}, such as {:?}",
            self.way,
            self.simulation.units().find(walks)
        );
        left > 0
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
    format!("[map]\nextent = {size:?}\ncell_size = {cell}\nwalls = {walls:?}\n")
}

/// A `[[crowd]]` table. More keys may follow it.
pub fn crowd(count: usize, area: [f32; 4], goal: &[f32], on_arrival: &str) -> String {
    format!(
        "[[crowd]]\ncount = {count}\narea = {area:?}\ngoal = {goal:?}\non_arrival = '{on_arrival}'\n"
    )
}
