//! Routes that need not be the shortest: sectors against `hierarchical_pathfinding`.

use hierarchical_pathfinding::prelude::{MooreNeighborhood, PathCache, PathCacheConfig};
use throng::{Cell, Map, Method, PathOptions, Pathfinder, Query};

use crate::timed;

/// The peer gets the fastest of these on each map.
const CHUNK_SIZES: [usize; 3] = [16, 32, 64];

/// Mean microseconds, and by how many percent all routes together are longer than the shortest.
fn score(
    [warm_up, queries]: &[Vec<Query>; 2],
    mut length_of: impl FnMut(&Query) -> Option<f32>,
) -> [f64; 2] {
    warm_up.iter().take(20).for_each(|query| _ = length_of(query));
    let (time, lengths) = timed(|| queries.iter().map(&mut length_of).collect::<Vec<_>>());
    let both = queries.iter().zip(lengths).filter_map(|(query, found)| {
        query.length.map(|shortest| (found.expect("every query has a route"), shortest))
    });
    let (found, shortest) = both.fold((0.0, 0.0), |sum, pair| (sum.0 + pair.0, sum.1 + pair.1));
    [time.as_secs_f64() * 1e6 / queries.len() as f64, f64::from(100.0 * (found / shortest - 1.0))]
}

/// Both sides walk every step of their routes.
fn length(start: (usize, usize), steps: impl Iterator<Item = (usize, usize)>) -> f32 {
    let walk = |(last, length): ((usize, usize), f32), next: (usize, usize)| {
        (next, length + ((last.0.abs_diff(next.0) + last.1.abs_diff(next.1)) as f32).sqrt())
    };
    steps.fold((start, 0.0), walk).1
}

/// The peer's score, and then ours. The peer's routes may cut corners, which only helps it.
pub fn race(map: &Map, queries: &[Vec<Query>; 2]) -> [[f64; 2]; 2] {
    let (width, height) = (map.width() as usize, map.height() as usize);
    let cost =
        |(x, y): (usize, usize)| if map.costs()[y * width + x] == Map::WALL { -1 } else { 1 };
    let point = |cell: Cell| (cell.x as usize, cell.y as usize);
    let theirs = CHUNK_SIZES.map(|chunk_size| {
        let config = PathCacheConfig { chunk_size, ..PathCacheConfig::HIGH_PERFORMANCE };
        let cache =
            PathCache::new((width, height), cost, MooreNeighborhood::new(width, height), config);
        score(queries, |query| {
            Some(length(
                point(query.from),
                cache.find_path(point(query.from), point(query.to), cost)?,
            ))
        })
    });
    let mut finder =
        Pathfinder::new(PathOptions { method: Method::Sectors, ..PathOptions::default() });
    finder.prepare(map).expect("valid options");
    let ours = score(queries, |query| {
        let route = finder.find(map, query.from, query.to).ok()??;
        Some(length(point(query.from), route.cells().map(point)))
    });
    [theirs.into_iter().min_by(|a, b| a[0].total_cmp(&b[0])).expect("there are three"), ours]
}
