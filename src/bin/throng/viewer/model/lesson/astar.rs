//! A*, one expansion at a time.

use throng::{AStar, Cell, Heuristic, Map, Method, Metric, Node, PathOptions, Search, Vec2};

/// In cells a second.
const WALKING_SPEED: f32 = 4.0;
/// Costs that differ by less are the same.
const TIE: f32 = 1e-4;

pub struct SearchLesson {
    pub metric: Metric,
    pub heuristic: Heuristic,
    /// How many cells have been expanded, and how many are by the end.
    pub step: usize,
    pub last_step: usize,
    pub search: Search,
    /// The cell of the last step.
    pub picked: Option<Cell>,
    pub explanation: String,
    /// How far the triangle has come along the route, in cells.
    walked: f32,
}

impl SearchLesson {
    /// The lesson after `step` expansions, or at its end.
    pub fn new(
        map: &Map,
        ends: [Cell; 2],
        metric: Metric,
        heuristic: Heuristic,
        step: usize,
    ) -> Self {
        let method = Method::AStar(AStar { heuristic: Some(heuristic), ..AStar::default() });
        let options = PathOptions { metric, method, ..PathOptions::default() };
        let mut search =
            Search::start(map, ends[0], ends[1], &options).expect("both are on the board");
        let expand = |search: &mut Search| search.step(map).expect("the board keeps its size");
        let mut whole = search.clone();
        let last_step = std::iter::from_fn(|| expand(&mut whole)).count();
        let step = step.min(last_step);

        (1..step).for_each(|_| _ = expand(&mut search));
        let before = search.clone();
        let picked = (step > 0).then(|| expand(&mut search)).flatten();
        let explanation = match picked {
            _ if last_step == 0 => "The start or the goal is in a wall, or cut off.".to_owned(),
            None => {
                "Only the start is open. Each step picks the open cell with the lowest f = g + h: \
                     the cost so far, plus a guess at the rest."
                    .to_owned()
            }
            Some(cell) => {
                let outcome = outcome(&before, &search, step == last_step);
                format!("{} {outcome}", why_picked(&before, cell))
            }
        };
        Self { metric, heuristic, step, last_step, search, picked, explanation, walked: 0.0 }
    }

    /// The cells from `cell` back to the start.
    pub fn ancestry(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        std::iter::successors(Some(cell), |&cell| self.search.node(cell)?.parent)
    }

    /// The triangle's position and heading, once there is a route. It walks it again and again.
    pub fn walker(&self, map: &Map) -> Option<(Vec2, Vec2)> {
        let corners = &self.search.route()?.corners;
        let legs = corners.array_windows().map(|ends: &[Cell; 2]| ends.map(|at| map.centre_of(at)));
        let length: f32 = legs.clone().map(|[from, to]| from.distance(to)).sum();
        let mut left = (self.walked % (length + WALKING_SPEED)).min(length - TIE);
        legs.into_iter().find_map(|[from, to]| {
            left -= from.distance(to);
            let heading = (to - from).normalize_or_zero();
            (left < 0.0).then_some((to + heading * left, heading))
        })
    }

    pub(super) fn walk(&mut self, seconds: f32) {
        self.walked += seconds * WALKING_SPEED;
    }
}

fn why_picked(before: &Search, cell: Cell) -> String {
    let open: Vec<Node> =
        before.nodes().map(|(_, node)| node).filter(|node| !node.is_closed).collect();
    let Node { g, h, f, .. } = before.node(cell).expect("only an open cell is picked");
    let same_f = open.iter().filter(|node| (node.f - f).abs() < TIE);
    let same_h = same_f.clone().filter(|node| (node.h - h).abs() < TIE);
    let reason = match (open.len(), same_f.count(), same_h.count()) {
        (1, ..) => "It was the only open cell.".to_owned(),
        (all, 1, _) => format!("That is the lowest of the {all} open cells."),
        (_, tied, 1) => format!("{tied} open cells share that lowest f, and it has the lowest h."),
        (_, _, tied) => {
            format!(
                "{tied} open cells share that lowest f and h, and it comes first in reading order."
            )
        }
    };
    format!("Picked {cell}, with f = g + h = {g:.1} + {h:.1} = {f:.1}.\n{reason}")
}

fn outcome(before: &Search, after: &Search, is_last: bool) -> String {
    if let Some(route) = after.route() {
        return format!(
            "It is the goal! The parents lead back along a route of cost {:.1}.",
            route.cost
        );
    } else if is_last {
        return "No cell is left open, so there is no route.".to_owned();
    }
    let changes = || after.nodes().map(|(cell, node)| before.node(cell).map(|old| node.g < old.g));
    let [opened, improved] =
        [None, Some(true)].map(|kind| changes().filter(|&change| change == kind).count());
    format!("Neighbours newly opened: {opened}. Given a cheaper way: {improved}.")
}
