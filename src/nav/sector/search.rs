//! A search over portals, from the goal outwards, that goes on as more places ask the way.
//!
//! All ways that it finds form one tree, in which the cost falls towards the goal. So however many
//! places are added, and in whatever order, no way leads in a circle.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use serde::{Deserialize, Serialize};

use super::graph::{Node, Sectors};
use super::landmarks::{self, Bearings, UNKNOWN};
use super::portals::NO_WAY;
use crate::map::{Cell, Map};
use crate::nav::Metric;
use crate::nav::field::{FieldGoal, LoneTile, Scale, cells_of, tile_of};
use crate::simd::set_bits;

/// This share of the straight distance is added to the estimate. Among ways that are about equally
/// good the search then follows the straightest, and not all of them.
const GREED: f32 = 0.05;
/// Portals that are expanded in the time of one visit to a tile.
const EXPANSIONS_PER_VISIT: usize = 32;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Label {
    pub cost: i64,
    /// The next portal on the way to the goal, unless the goal is in this sector.
    pub next: Option<Node>,
    is_closed: bool,
}

const UNREACHED: Label = Label { cost: i64::MAX, next: None, is_closed: false };

/// An open portal below its f, which is rounded to a small part of a cell, so that both fit one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry(u64);

impl Entry {
    const ROUNDED_BITS: u32 = 7;

    #[inline(always)]
    fn new(f: i64, node: Node) -> Reverse<Self> {
        let rounded = (f as u64 >> Self::ROUNDED_BITS).min(u64::MAX >> Node::BITS);
        Reverse(Self(rounded << Node::BITS | u64::from(node.bits())))
    }

    fn f(self) -> i64 {
        ((self.0 >> Node::BITS) << Self::ROUNDED_BITS) as i64
    }

    fn node(self) -> Node {
        Node::from_bits(self.0 as u32)
    }
}

/// The cell that the search heads for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Aim {
    cell: Cell,
    bearings: Bearings,
}

#[derive(Debug, PartialEq)]
pub(super) enum Unfinished {
    /// The same call goes on from there.
    OutOfBudget,
    /// Only a new search can tell.
    Scarred,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PortalSearch {
    goals: Vec<(FieldGoal, i64)>,
    /// For each sector, where its labels start, or 0.
    directory: Vec<u32>,
    labels: Vec<Label>,
    open: BinaryHeap<Reverse<Entry>>,
    /// The sectors that it had reached when they were edited. It cannot go on, and ways through them are void.
    scars: BTreeSet<usize>,
    aim: Option<Aim>,
    /// The cost of a cell's length of the cheapest ground.
    least_step: f32,
}

impl PortalSearch {
    pub fn new(graph: &Sectors, map: &Map, tile: &mut LoneTile, goals: &[FieldGoal]) -> Self {
        let mut search = Self {
            goals: Vec::new(),
            directory: vec![0; graph.sectors.len()],
            labels: vec![UNREACHED],
            open: BinaryHeap::new(),
            scars: BTreeSet::new(),
            aim: None,
            least_step: graph.metric().unit() as f32 * f32::from(map.cheapest()),
        };
        for &goal in goals {
            let start = Scale::of(map, graph.metric()).to_units(goal.starting_cost);
            search.goals.push((goal, start));
            for sector in graph.tiling.covering(goal.cells) {
                let cells = graph.tiling.cells(sector);
                let part = goal.cells.intersection(cells).expect("it covers the sector");
                if part != cells {
                    tile.move_to(cells.min);
                    tile.spread_from(&mut part.cells());
                }
                for (number, portal) in graph.sectors[sector].portals.iter().enumerate() {
                    let cost = if part == cells { Some(0) } else { tile.cost(portal.cell) };
                    if let Some(cost) = cost {
                        search.open(graph, Node::new(sector, number), start + cost, None);
                    }
                }
            }
        }
        search
    }

    #[inline(always)]
    pub fn label(&self, node: Node) -> Label {
        match self.directory[node.sector()] {
            0 => UNREACHED,
            first => self.labels[first as usize + node.portal()],
        }
    }

    /// The portals of a sector have changed.
    pub fn scar(&mut self, sector: usize) {
        self.scars.extend((std::mem::take(&mut self.directory[sector]) != 0).then_some(sector));
    }

    /// The portals from `entry` to the goal.
    pub fn way(&self, entry: Option<Node>) -> impl Iterator<Item = Node> {
        std::iter::successors(entry, |&node| self.label(node).next)
    }

    /// The portal by which the way from `start` leaves its sector. There is none if it stays in the
    /// sector, or if there is no way. `budget` counts visits to tiles.
    pub fn way_from(
        &mut self,
        graph: &Sectors,
        tile: &mut LoneTile,
        start: Cell,
        budget: &mut usize,
    ) -> Result<Option<Node>, Unfinished> {
        let (sector, _) = graph.tiling.locate(start).expect("it is on the map");
        let cells = cells_of(tile_of(start));
        tile.move_to(cells.min);
        tile.spread_from(&mut [start].into_iter());
        *budget = budget.saturating_sub(1);
        let numbered = graph.sectors[sector].portals.iter().enumerate();
        let exits: Vec<(Node, i64)> = numbered
            .filter_map(|(n, portal)| Some((Node::new(sector, n), tile.cost(portal.cell)?)))
            .collect();
        let in_sector = self
            .goals
            .iter()
            .filter_map(|&(goal, start)| Some((goal.cells.intersection(cells)?, start)));
        let direct = in_sector
            .filter_map(|(part, start)| {
                Some(start + part.cells().filter_map(|cell| tile.cost(cell)).min()?)
            })
            .min();
        let best = |search: &Self| {
            let ways = exits
                .iter()
                .map(|&(node, cost)| (search.label(node).cost.saturating_add(cost), Some(node)));
            ways.chain([(direct.unwrap_or(i64::MAX), None)]).min().expect("there is one")
        };

        // Beside a way that is known, that way is good enough.
        let is_resumed = self.aim.is_some_and(|aim| aim.cell == start);
        let is_known = !is_resumed && exits.iter().any(|&(node, _)| self.label(node).is_closed);
        let is_void = |entry: Option<Node>| {
            self.way(entry).last().is_some_and(|last| self.scars.contains(&last.sector()))
        };
        if is_known && !is_void(best(self).1) {
            return Ok(best(self).1);
        } else if !self.scars.is_empty() {
            return Err(Unfinished::Scarred);
        }
        if !is_resumed {
            let bearings = exits.iter().fold(UNKNOWN, |least, &(node, cost)| {
                landmarks::through(least, graph.portal(node).bearings, cost)
            });
            *budget = budget.saturating_sub(self.open.len() / (8 * EXPANSIONS_PER_VISIT));
            self.head_for(
                graph,
                Aim { cell: start, bearings: graph.landmarks.only_placed(bearings) },
            );
        }
        let mut found = best(self);
        while self.open.peek().is_some_and(|entry| entry.0.f() < found.0) && !exits.is_empty() {
            *budget = budget.checked_sub(1).ok_or(Unfinished::OutOfBudget)?;
            self.advance(graph, found.0);
            found = best(self);
        }
        Ok(found.1)
    }

    fn head_for(&mut self, graph: &Sectors, aim: Aim) {
        self.aim = Some(aim);
        let mut entries = std::mem::take(&mut self.open).into_vec();
        entries.retain_mut(|entry| {
            let (node, label) = (entry.0.node(), self.label(entry.0.node()));
            *entry = Entry::new(label.cost + self.estimate(graph, node), node);
            !label.is_closed
        });
        self.open = entries.into();
    }

    /// Does one visit's worth of work on the portals whose f is `below` this. Says whether any are left.
    pub fn advance(&mut self, graph: &Sectors, below: i64) -> bool {
        for _ in 0..EXPANSIONS_PER_VISIT {
            match self.open.peek() {
                Some(&Reverse(entry)) if entry.f() < below => {
                    self.open.pop();
                    self.expand(graph, entry.node());
                }
                _ => return false,
            }
        }
        true
    }

    /// Only a portal by which a way comes into a sector is opened. Those by which it leaves are
    /// passed at once.
    #[inline(always)]
    fn expand(&mut self, graph: &Sectors, node: Node) {
        let (sector, first) =
            (&graph.sectors[node.sector()], self.directory[node.sector()] as usize);
        let Label { cost, next, is_closed } = self.labels[first + node.portal()];
        if is_closed {
            return;
        }
        self.labels[first + node.portal()].is_closed = true;
        let mut gainers = u64::from(next.is_none()) << node.portal();
        let labels = &mut self.labels[first..first + sector.portals.len()];
        for (number, (label, &step)) in
            labels.iter_mut().zip(sector.costs_from(node.portal())).enumerate()
        {
            let gains = (step != NO_WAY) & !label.is_closed & (cost + i64::from(step) < label.cost);
            gainers |= u64::from(gains) << number;
        }
        for number in set_bits(gainers).map(|number| number as usize) {
            let (exit, cost) = (
                Node::new(node.sector(), number),
                cost + i64::from(sector.costs_from(node.portal())[number]),
            );
            if exit != node {
                self.labels[first + number] = Label { cost, next: Some(node), is_closed: false };
            }
            self.open(
                graph,
                graph.twin(exit),
                cost + i64::from(sector.portals[number].crossing),
                Some(exit),
            );
        }
    }

    #[inline(always)]
    fn open(&mut self, graph: &Sectors, node: Node, cost: i64, next: Option<Node>) {
        if self.directory[node.sector()] == 0 {
            self.directory[node.sector()] = self.labels.len() as u32;
            self.labels
                .resize(self.labels.len() + graph.sectors[node.sector()].portals.len(), UNREACHED);
        }
        let label = &mut self.labels[self.directory[node.sector()] as usize + node.portal()];
        if cost < label.cost && !label.is_closed {
            *label = Label { cost, next, is_closed: false };
            self.open.push(Entry::new(cost + self.estimate(graph, node), node));
        }
    }

    #[inline(always)]
    fn estimate(&self, graph: &Sectors, node: Node) -> i64 {
        let Some(aim) = &self.aim else { return 0 };
        let portal = graph.portal(node);
        let (dx, dy) = ((portal.cell.x - aim.cell.x).abs(), (portal.cell.y - aim.cell.y).abs());
        let straight = ((dx * dx + dy * dy) as f32).sqrt();
        // A diagonal step may be shorter than its straight line.
        let least = if graph.metric() == Metric::Chebyshev { dx.max(dy) as f32 } else { straight };
        let by_landmarks = landmarks::least_cost(&portal.bearings, &aim.bearings);
        (by_landmarks.max(least * self.least_step) + GREED * straight * self.least_step) as i64
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.directory[..])
            + size_of_val(&self.labels[..])
            + self.open.len() * size_of::<Entry>()
    }
}
