//! What a scene comes to, and whether its crowds can get where they are sent.

use std::collections::HashSet;

use super::Scene;
use super::placement::regions_at;
use super::script::{Action, Crowd};
use crate::formats::{LoadError, MapFormat, Query};
use crate::map::{Map, Rect, Region};

/// What a [`Scene`] was understood to hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Survey {
    /// That of the map's file, if it came from one.
    pub format: Option<MapFormat>,
    /// [How that file was understood](crate::MapFile::notes).
    pub notes: Vec<String>,
    /// The cells that are not walls.
    pub open_cells: usize,
    /// The parts of the open ground between which there is no way.
    pub regions: usize,
    /// The cells in the largest.
    pub largest_region: usize,
    /// In the order of the scene.
    pub crowds: Vec<CrowdSurvey>,
    /// The rows of a Moving AI `.scen` file that was given as the map.
    pub queries: usize,
    /// Those of them whose ends no route joins.
    pub queries_without_route: usize,
}

/// One crowd of a [`Survey`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CrowdSurvey {
    /// As [`Scene::crowd_names`] gives it.
    pub name: String,
    /// Its units, with those still to come.
    pub count: usize,
    /// Where they start, if that is given.
    pub area: Option<Rect>,
    /// Each goal of its own order, and then of the orders that events give it.
    pub goals: Vec<GoalSurvey>,
}

/// One goal of a [`CrowdSurvey`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GoalSurvey {
    /// Reaching any one of them will do.
    pub areas: Vec<Rect>,
    /// With all doors open, and for the crowd's largest body.
    pub reach: Reach,
    /// That body cannot stand on the goal, so the nearest ground takes its place.
    pub is_in_wall: bool,
}

/// From how much of the ground where a crowd starts there is a way to a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// From all of it.
    All,
    /// From some of it.
    Part,
    /// From none.
    None,
}

impl Scene {
    /// Makes every check that starting the scene would, and reports on it.
    pub fn survey(&self) -> Result<Survey, LoadError> {
        self.study()?;
        let footing = self.map.footing(0.0);
        let (regions, origin) = (footing.regions(), &self.origin);
        let has_route = |query: &Query| {
            regions.at(query.from).is_some_and(|region| regions.at(query.to) == Some(region))
        };
        let sizes = regions.sizes().iter().map(|&size| size as usize).filter(|&size| size > 0);
        let crowds = self.script.crowds.iter().zip(self.orders_by_crowd());
        Ok(Survey {
            format: origin.format,
            notes: origin.notes.clone(),
            open_cells: sizes.clone().sum(),
            regions: sizes.clone().count(),
            largest_region: sizes.max().unwrap_or(0),
            crowds: crowds.map(|(crowd, orders)| self.survey_crowd(crowd, &orders)).collect(),
            queries: origin.queries.len(),
            queries_without_route: origin.queries.iter().filter(|it| !has_route(it)).count(),
        })
    }

    fn orders_by_crowd(&self) -> Vec<Vec<usize>> {
        let mut orders: Vec<_> = self.script.crowds.iter().map(|crowd| vec![crowd.order]).collect();
        for event in &self.script.events {
            if let Action::Order(given) = &event.action {
                given.iter().for_each(|&(crowd, order)| orders[crowd].push(order));
            }
        }
        orders
    }

    fn survey_crowd(&self, crowd: &Crowd, orders: &[usize]) -> CrowdSurvey {
        let (map, radius) = (&self.map, crowd.kind.largest_radius());
        let start = match (crowd.area, self.script.orders[crowd.order].goals().first()) {
            (Some(area), _) => regions_at(map, radius, &[area]),
            (None, Some(goal)) => regions_at(map, radius, &goal.areas),
            (None, None) => regions_at(map, radius, &[Rect::from_size(map.world_size())]),
        };
        let goals = orders.iter().flat_map(|&order| self.script.orders[order].goals());
        CrowdSurvey {
            name: crowd.name.clone(),
            count: crowd.numbers.len(),
            area: crowd.area,
            goals: goals.map(|goal| survey_goal(map, radius, &start, &goal.areas)).collect(),
        }
    }
}

fn survey_goal(map: &Map, radius: f32, start: &HashSet<Region>, areas: &[Rect]) -> GoalSurvey {
    let reach = match start.intersection(&regions_at(map, radius, areas)).count() {
        0 => Reach::None,
        joined if joined < start.len() => Reach::Part,
        _ => Reach::All,
    };
    let footing = map.footing(radius);
    let has_footing = |&area: &Rect| {
        footing.regions().runs_in(map.cells_under(map.in_cells(area))).next().is_some()
    };
    GoalSurvey { areas: areas.to_vec(), reach, is_in_wall: !areas.iter().any(has_footing) }
}
