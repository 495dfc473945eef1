//! One simulation, and what the user has done to it.

use std::time::Instant;

use throng::{
    Cell, CellRect, Event, Goal, Navigation, Scene, Simulation, SimulationError, Study, Unit,
    UnitDef, UnitId, Vec2,
};

use super::{Command, Timings};
use crate::commands::compare::journeys::Journeys;

/// The brush sets units this many radii apart, and at most this many from its middle to its rim.
const BRUSH_SPACING: f32 = 3.5;
const MOST_ACROSS_THE_BRUSH: f32 = 30.0;

enum Stage {
    Scene(Box<Study>),
    /// One side of a comparison, and how many have arrived since the last order.
    Trial(Box<Simulation>, Navigation, usize),
}

pub struct World {
    stage: Stage,
    /// Each crowd's typical unit and its goal. There is at least one.
    pub(super) kinds: Vec<(UnitDef, Option<Goal>)>,
    /// Where all were last sent, and where a selection has been sent since.
    pub(super) target: Option<Vec2>,
    pub(super) selection_target: Option<Vec2>,
    pub(super) selection: Vec<UnitId>,
    pub(super) followed: Option<UnitId>,
    pub(super) cut_off: usize,
    pub(super) timings: Timings,
    /// How many commands it has obeyed, and how many of those were edits of the map.
    pub(super) commands: u64,
    edits: usize,
}

impl World {
    pub fn playing(scene: &Scene) -> Result<Self, String> {
        let study = scene.study().map_err(|error| error.to_string())?;
        Ok(Self::new(Stage::Scene(Box::new(study)), scene.crowds().collect()))
    }

    /// The same crowd twice: with a route for each unit, and with one field.
    pub fn rivals(scene: &Scene, count: usize) -> Result<Vec<Self>, String> {
        let Journeys { map, settings, unit, goal, places } = Journeys::of(scene, count)?;
        let rival = |(navigation, user_data)| {
            let unit = UnitDef { user_data, ..unit };
            let mut simulation = Simulation::new(map.clone(), settings)?;
            simulation.spawn_many(places.iter().map(|&place| (place, unit)))?;
            let stage = Stage::Trial(Box::new(simulation), navigation, 0);
            let mut world = Self::new(stage, vec![(unit, None)]);
            world.send(map.centre_of(goal)).map(|()| world)
        };
        let rivals = [(Navigation::Path, 0), (Navigation::Field, 1)].into_iter().map(rival);
        rivals.collect::<Result<_, SimulationError>>().map_err(|error| error.to_string())
    }

    fn new(stage: Stage, mut kinds: Vec<(UnitDef, Option<Goal>)>) -> Self {
        kinds.resize(kinds.len().max(1), (UnitDef::default(), None));
        Self {
            stage,
            kinds,
            target: None,
            selection_target: None,
            selection: Vec::new(),
            followed: None,
            cut_off: 0,
            timings: Timings::default(),
            commands: 0,
            edits: 0,
        }
    }

    pub(super) fn simulation(&self) -> &Simulation {
        match &self.stage {
            Stage::Scene(study) => study.simulation(),
            Stage::Trial(simulation, ..) => simulation,
        }
    }

    pub(super) fn simulation_mut(&mut self) -> &mut Simulation {
        match &mut self.stage {
            Stage::Scene(study) => study.simulation_mut(),
            Stage::Trial(simulation, ..) => simulation,
        }
    }

    pub(super) fn arrived(&self) -> usize {
        match &self.stage {
            Stage::Scene(study) => study.arrived(),
            Stage::Trial(.., arrived) => *arrived,
        }
    }

    /// It grows whenever the map may have changed. An event may open or close a door.
    pub(super) fn map_revision(&self) -> usize {
        match &self.stage {
            Stage::Scene(study) => self.edits + study.events_fired(),
            Stage::Trial(..) => self.edits,
        }
    }

    pub(super) fn step(&mut self) {
        let units = self.simulation().len();
        match &mut self.stage {
            Stage::Scene(study) => self.timings.record(&study.step_timed(), units),
            Stage::Trial(simulation, _, arrived) => {
                self.timings.record(&simulation.step_timed(), units);
                *arrived +=
                    simulation.events().iter().filter(|e| matches!(e, Event::Arrived(_))).count();
            }
        }
        let events = self.simulation().events().iter();
        self.cut_off += events.filter(|event| matches!(event, Event::Unreachable(_))).count();
    }

    /// New units join `crowd`.
    pub(super) fn obey(&mut self, command: &Command, crowd: usize) -> Result<(), SimulationError> {
        self.commands += 1;
        match *command {
            Command::Send(target) => self.send(target)?,
            Command::Select(area) => {
                let units = area.into_iter().flat_map(|area| self.simulation().units_in_rect(area));
                self.selection = units.map(|unit| unit.id).collect();
            }
            Command::Follow(point) => {
                self.followed = point.and_then(|point| self.nearest(point)).map(|unit| unit.id);
            }
            Command::Add { centre, radius } => self.add(centre, radius, crowd)?,
            Command::Remove { centre, radius } => {
                let units = self.simulation().units_in_circle(centre, radius);
                let ids: Vec<_> = units.map(|unit| unit.id).collect();
                self.simulation_mut().remove_many(&ids)?;
            }
            Command::Fill(ref patches) => {
                (self.edits, self.cut_off) = (self.edits + 1, 0);
                let simulation = self.simulation_mut();
                patches.iter().try_for_each(|&(cells, cost)| simulation.fill(cells, cost))?;
            }
            Command::Pace(_) | Command::Tick | Command::Watch(_) => {}
        }
        Ok(())
    }

    fn nearest(&self, point: Vec2) -> Option<Unit> {
        self.simulation().nearest_units(point, 1).pop()
    }

    pub(super) fn forget_those_gone(&mut self) {
        let mut selection = std::mem::take(&mut self.selection);
        selection.retain(|&id| self.simulation().unit(id).is_some());
        self.selection = selection;
    }

    fn send(&mut self, target: Vec2) -> Result<(), SimulationError> {
        self.forget_those_gone();
        let mut ids = self.selection.clone();
        self.selection_target = (!ids.is_empty()).then_some(target);
        if ids.is_empty() {
            ids.extend(self.simulation().units().map(|unit| unit.id));
            self.target = Some(target);
        }
        self.cut_off = 0;
        match &mut self.stage {
            Stage::Scene(study) => study.send(&ids, Goal::stop_at(target)),
            Stage::Trial(simulation, navigation, arrived) => {
                let start = Instant::now();
                simulation.send(&ids, Goal { navigation: *navigation, ..Goal::stop_at(target) })?;
                (*arrived, self.timings) = (0, Timings::after_order(start.elapsed()));
                Ok(())
            }
        }
    }

    /// Fills the free places of a lattice that is fixed to the map, so a brush that rests adds no more.
    fn add(&mut self, centre: Vec2, radius: f32, crowd: usize) -> Result<(), SimulationError> {
        let (unit, goal) = self.kinds[crowd % self.kinds.len()].clone();
        let spacing = (BRUSH_SPACING * unit.radius).max(radius / MOST_ACROSS_THE_BRUSH);
        let [first, last] = [centre - radius, centre + radius].map(|corner| {
            let place = (corner / spacing).round();
            Cell::new(place.x as i32, place.y as i32)
        });
        let simulation = self.simulation();
        let places = (CellRect::new(first, last).cells())
            .map(|place| Vec2::new(place.x as f32, place.y as f32) * spacing)
            .filter(|&at| at.distance(centre) <= radius.max(0.71 * spacing))
            .filter(|&at| simulation.map().is_line_clear(at, at, unit.radius))
            .filter(|&at| simulation.units_in_circle(at, spacing / 2.0).next().is_none());
        let units: Vec<_> = places.map(|at| (at, unit)).collect();
        let ids = self.simulation_mut().spawn_many(units)?;
        let goal = self.target.map(Goal::stop_at).or(goal);
        goal.map_or(Ok(()), |goal| self.simulation_mut().send(&ids, goal))
    }
}
