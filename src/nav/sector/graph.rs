//! All of a map's sectors, kept in step with its edits.

use std::fmt;
use std::num::NonZeroU32;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::corridor::Corridor;
use super::landmarks::Landmarks;
use super::portals::{MOST_PORTALS, Portal, Sector};
use super::search::PortalSearch;
use crate::map::{Cell, Map, Revision, reach_of};
use crate::nav::field::{
    FieldError, FieldGoal, FieldOptions, FlowField, LoneTile, TILE_SIDE, Tiling,
};
use crate::nav::metric::{AROUND, Metric};

/// The least cells that a field covers round both ends of a way.
const MARGIN_AT_ENDS: i32 = 40;

/// A portal, by its sector and its number there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Node(NonZeroU32);

impl Node {
    pub const BITS: u32 =
        ((Map::MAX_SIDE as usize / TILE_SIDE as usize).pow(2) * MOST_PORTALS).ilog2();

    #[inline(always)]
    pub fn new(sector: usize, portal: usize) -> Self {
        Self::from_bits((sector * MOST_PORTALS + portal) as u32)
    }

    /// The top bit is always set, so that an `Option` of a node is no larger.
    #[inline(always)]
    pub fn from_bits(bits: u32) -> Self {
        Self(const { NonZeroU32::new(1 << 31).unwrap() } | bits & ((1 << Self::BITS) - 1))
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0.get() & ((1 << Self::BITS) - 1)
    }

    #[inline(always)]
    pub fn sector(self) -> usize {
        self.bits() as usize / MOST_PORTALS
    }

    #[inline(always)]
    pub fn portal(self) -> usize {
        self.bits() as usize % MOST_PORTALS
    }
}

/// What catching up with edits has done to the routes over portals.
#[derive(Clone, Debug, Default)]
pub(crate) struct Changes {
    /// The sectors through which they differ now.
    pub(super) sectors: Vec<usize>,
    /// Some may be much shorter, even far from those.
    pub(super) opens_shortcut: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.sectors.is_empty()
    }
}

/// A map cut into sectors of 32×32 cells and joined by portals, for one metric and body size.
///
/// It builds fields that cover only the way from some cells to their goal, which on a large map is
/// a small share of the work. It notices edits to the map, and surveys just those sectors again.
///
/// Its serde layout is private, and holds within one release only.
///
/// ```
/// use throng::{Cell, FieldOptions, Map, Sectors};
///
/// let map = Map::new(2000, 2000)?;
/// let mut sectors = Sectors::new(&map, &FieldOptions::default())?;
/// let field = sectors.field(&map, &[Cell::new(1900, 50).into()], &[Cell::new(100, 50)])?;
/// assert_eq!(field.cost(Cell::new(100, 50)), Some(1800.0));
/// assert_eq!(field.cost(Cell::new(100, 1900)), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
pub struct Sectors {
    pub(super) options: FieldOptions,
    size_class: u16,
    revision: Revision,
    pub(super) tiling: Tiling,
    pub(super) sectors: Vec<Sector>,
    /// For each: the cost of its ground if that is even and has no wall, or else 0.
    pub(super) plain_weights: Vec<u8>,
    pub(super) landmarks: Landmarks,
}

impl Sectors {
    /// Surveys the whole map, on the current rayon pool. A cost limit and fleeing are ignored.
    pub fn new(map: &Map, options: &FieldOptions) -> Result<Self, FieldError> {
        let options = FieldOptions { cost_limit: None, flee: false, ..*options };
        options.check_without_goals(map)?;
        let (tiling, size_class) = (Tiling::of(map), map.size_class(options.radius));
        let revision = map.journal().revision();
        let mut graph = Self {
            options,
            size_class,
            revision,
            tiling,
            sectors: Vec::new(),
            plain_weights: Vec::new(),
            landmarks: Landmarks::default(),
        };
        (graph.sectors, graph.plain_weights) =
            graph.survey_sectors(map, &(0..tiling.count()).collect::<Vec<_>>()).into_iter().unzip();
        graph.place_landmarks(map, usize::MAX);
        Ok(graph)
    }

    /// A field that leads to the goals from each of `starts` that has a way there, and from the
    /// ground within about 40 cells of those ways.
    pub fn field(
        &mut self,
        map: &Map,
        goals: &[FieldGoal],
        starts: &[Cell],
    ) -> Result<FlowField, FieldError> {
        self.options.check(map, goals)?;
        self.update(map);
        let (field, work) = self.field_along(map, &self.options, goals, starts, MARGIN_AT_ENDS);
        self.place_landmarks(map, work);
        Ok(field)
    }

    /// The bytes that it holds.
    pub fn memory(&self) -> usize {
        self.sectors.iter().map(Sector::memory).sum()
    }

    /// A field over `map`, which may have other costs than the graph's, that covers `margin` cells
    /// round the ways. Also returns the work that it took, in visits to tiles.
    pub(crate) fn field_along(
        &self,
        map: &Map,
        options: &FieldOptions,
        goals: &[FieldGoal],
        starts: &[Cell],
        margin: i32,
    ) -> (FlowField, usize) {
        let footing = map.footing(self.options.radius);
        let mut tile = LoneTile::new(map, &footing.cells, self.options.metric);
        let (mut search, mut corridor) =
            (PortalSearch::new(self, map, &mut tile, goals), Corridor::new(self));
        let mut budget = usize::MAX;
        for &start in starts.iter().filter(|&&start| footing.cells.get(start)) {
            let entry = search
                .way_from(self, &mut tile, start, &mut budget)
                .expect("there is no end to the budget");
            let last = corridor.add_way(&search, entry, usize::MAX, margin);
            // On a short way, a wrong choice between two portals would count for much.
            [start]
                .into_iter()
                .chain(last)
                .for_each(|end| corridor.add_round(end, margin.max(MARGIN_AT_ENDS)));
        }
        let mut field = FlowField::start_within(map, goals, options, Some(&corridor.closed()));
        let left = field.run(map, budget, i64::MAX);
        (field, usize::MAX - left)
    }

    pub(crate) fn size_class(&self) -> u16 {
        self.size_class
    }

    pub(super) fn metric(&self) -> Metric {
        self.options.metric
    }

    /// Catches up with the map's edits. The radius must be valid on it.
    pub(crate) fn update(&mut self, map: &Map) -> Changes {
        let edits = map
            .journal()
            .since(&self.revision)
            .filter(|_| map.size_class(self.options.radius) == self.size_class);
        let Some(edits) = edits else {
            *self = Self::new(map, &self.options).expect("the radius was checked");
            return Changes { sectors: (0..self.sectors.len()).collect(), opens_shortcut: true };
        };
        self.revision = map.journal().revision();
        // One cell more, since portals depend on the cells across the border.
        let reach = reach_of(self.options.radius / map.cell_size()) + 1;
        let mut touched: Vec<usize> =
            edits.clone().flat_map(|edit| self.tiling.covering(edit.area.grown(reach))).collect();
        touched.sort_unstable();
        touched.dedup();
        let mut changes = Changes::default();
        for ((sector, plain_weight), index) in
            self.survey_sectors(map, &touched).into_iter().zip(touched)
        {
            self.plain_weights[index] = plain_weight;
            if !sector.routes_like(&self.sectors[index]) {
                self.replace_sector(index, sector);
                changes.sectors.push(index);
            }
        }
        changes.opens_shortcut =
            self.mend_bearings(&changes.sectors, edits.into_iter().any(|edit| edit.eases));
        changes
    }

    fn survey_sectors(&self, map: &Map, indices: &[usize]) -> Vec<(Sector, u8)> {
        if indices.is_empty() {
            return Vec::new();
        }
        let (footing, metric) = (map.footing(self.options.radius), self.metric());
        let lone_tile = || LoneTile::new(map, &footing.cells, metric);
        let survey = |tile: &mut LoneTile, &index: &usize| {
            Sector::survey(map, metric, tile, self.tiling.place(index))
        };
        indices
            .par_iter()
            .with_min_len(TILE_SIDE as usize)
            .with_max_len(512)
            .map_init(lone_tile, survey)
            .collect()
    }

    #[inline(always)]
    pub(super) fn portal(&self, node: Node) -> &Portal {
        &self.sectors[node.sector()].portals[node.portal()]
    }

    #[inline(always)]
    pub(super) fn twin(&self, node: Node) -> Node {
        let Portal { side, rank, .. } = *self.portal(node);
        let (dx, dy) = AROUND[usize::from(side) % 4];
        let sector = node.sector().wrapping_add_signed((dy * self.tiling.columns + dx) as isize);
        Node::new(
            sector,
            usize::from(self.sectors[sector].first_of_side[usize::from(side ^ 1) % 4] + rank),
        )
    }
}

impl fmt::Debug for Sectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sectors({}×{})", self.tiling.columns, self.tiling.rows)
    }
}
