//! Answers queries for routes, and keeps what makes the next one faster.

use std::sync::Mutex;

use rayon::prelude::*;

use super::{Engine, Landmarks, Method, PathError, PathOptions, Route, Setting, route_by_sectors};
use crate::map::{Cell, Footing, Map};
use crate::nav::sector::Sectors;

/// A batch runs this many of its queries first, to see whether preparing for the rest pays.
const TRIAL_QUERIES: usize = 16;

/// Finds routes for single agents.
///
/// It notices edits to the map, and may be used on any map. With [`Method::Auto`] its first
/// query needs no preparation. It then prepares a little before each query, for no longer than the last
/// one took. That changes no cost, but may change which of several shortest routes it gives.
///
/// ```
/// use throng::{Cell, Map, PathOptions, Pathfinder};
///
/// let map = Map::from_rows("
///     ..#..
///     .....")?;
/// let mut pathfinder = Pathfinder::new(PathOptions::default());
/// let route = pathfinder.find(&map, Cell::new(1, 0), Cell::new(3, 0))?.expect("there is a way");
/// assert_eq!((route.cost, route.cells().count()), (4.0, 5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Pathfinder {
    options: PathOptions,
    landmarks: Landmarks,
    sectors: Option<Sectors>,
    /// One for each thread that has searched.
    engines: Vec<Engine>,
    last_work: u64,
}

impl Pathfinder {
    /// A pathfinder that has prepared nothing.
    pub fn new(options: PathOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Does all preparation now, for a map that many queries will follow on.
    pub fn prepare(&mut self, map: &Map) -> Result<(), PathError> {
        self.options.check(map, [])?;
        let footing = map.footing(self.options.radius);
        // A footing works these out when it is first asked. Only jumps read its columns.
        footing.regions();
        if self.options.method == Method::Auto && map.is_even() {
            footing.columns();
        }
        self.catch_up(map, u64::MAX);
        Ok(())
    }

    /// A shortest route, or `None` if there is none or the body does not fit at the start.
    pub fn find(&mut self, map: &Map, from: Cell, to: Cell) -> Result<Option<Route>, PathError> {
        self.options.check(map, [from, to])?;
        self.catch_up(map, self.last_work);
        let footing = map.footing(self.options.radius);
        self.engines.resize_with(self.engines.len().max(1), Engine::default);
        let setting = Self::setting(map, &footing, &self.landmarks, &self.options);
        let route;
        (route, self.last_work) =
            search(&mut self.engines[0], setting, self.sectors.as_ref(), &self.options, (from, to));
        Ok(route)
    }

    /// A route for each start and goal, found on the current rayon pool. The routes are the same on
    /// any number of threads.
    pub fn find_all(
        &mut self,
        map: &Map,
        queries: &[(Cell, Cell)],
    ) -> Result<Vec<Option<Route>>, PathError> {
        self.options.check(map, queries.iter().flat_map(|&(from, to)| [from, to]))?;
        // Files of queries run from short to long, so the trial is spread over the batch.
        let stride = queries.len().div_ceil(TRIAL_QUERIES).max(1);
        let mut routes = vec![None; queries.len()];
        self.catch_up(map, self.last_work);
        let work = self.search_all(map, queries, &mut routes, |index| index % stride == 0);
        self.catch_up(map, work.saturating_mul(stride as u64 - 1));
        self.last_work =
            work + self.search_all(map, queries, &mut routes, |index| index % stride != 0);
        Ok(routes)
    }

    /// The bytes that its preparation holds.
    pub fn prepared_memory(&self) -> usize {
        self.landmarks.memory() + self.sectors.as_ref().map_or(0, Sectors::memory)
    }

    /// All the bytes that it has reserved, of which a search touches only those of the cells it reaches.
    pub fn memory(&self) -> usize {
        self.prepared_memory() + self.engines.iter().map(Engine::memory).sum::<usize>()
    }

    /// Notes the map's edits, and prepares for as long as searches of this much `work` take.
    fn catch_up(&mut self, map: &Map, work: u64) {
        if self.options.method == Method::Auto {
            self.landmarks.update(map, &self.options);
            self.landmarks.earn(work);
            self.landmarks.advance(map, &self.options, work);
        } else if self.options.method == Method::Sectors {
            let survey =
                || Sectors::new(map, &self.options.for_fields()).expect("the radius was checked");
            let sectors = self.sectors.get_or_insert_with(survey);
            sectors.update(map);
            sectors.place_landmarks(map, usize::try_from(work).unwrap_or(usize::MAX));
        }
    }

    fn setting<'a>(
        map: &'a Map,
        footing: &'a Footing,
        landmarks: &'a Landmarks,
        options: &PathOptions,
    ) -> Setting<'a> {
        Setting { map, footing, landmarks: (options.method == Method::Auto).then_some(landmarks) }
    }

    /// Answers the queries whose index is `wanted`, and returns the work that it took.
    fn search_all(
        &mut self,
        map: &Map,
        queries: &[(Cell, Cell)],
        routes: &mut [Option<Route>],
        wanted: impl Fn(usize) -> bool + Sync,
    ) -> u64 {
        let footing = map.footing(self.options.radius);
        let setting = Self::setting(map, &footing, &self.landmarks, &self.options);
        self.engines
            .resize_with(self.engines.len().max(rayon::current_num_threads()), Engine::default);
        let engines: Vec<Mutex<&mut Engine>> = self.engines.iter_mut().map(Mutex::new).collect();
        let jobs = routes.par_iter_mut().zip(queries).with_max_len(8).enumerate();
        let answer = |(_, (route, &query)): (usize, (&mut Option<Route>, &(Cell, Cell)))| {
            let own = &engines[rayon::current_thread_index().unwrap_or(0) % engines.len()];
            let work;
            (*route, work) = search(
                &mut own.lock().expect("no search panics"),
                setting,
                self.sectors.as_ref(),
                &self.options,
                query,
            );
            work
        };
        jobs.filter(|(index, _)| wanted(*index)).map(answer).sum()
    }
}

/// The route, and the work that it took.
fn search(
    engine: &mut Engine,
    setting: Setting,
    sectors: Option<&Sectors>,
    options: &PathOptions,
    (from, to): (Cell, Cell),
) -> (Option<Route>, u64) {
    if let Some(sectors) = sectors {
        let (route, work) = route_by_sectors(sectors, setting.map, options, (from, to));
        return (route, work as u64);
    }
    engine.begin(setting, options, from, to);
    let work = engine.run(setting, u64::MAX);
    (engine.route(setting.map), work)
}
