//! What users made, in terms that outlast the engine. These types are the snapshot format: none of
//! them may change without a new format number. Lengths are in cells, and times in seconds.

use std::collections::BTreeMap;

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::SnapshotError;
use crate::crowd::fixed::{self, QUANTA_PER_CELL};
use crate::crowd::{Body, Habits};
use crate::map::Rect;
use crate::map::stored::Ground;
use crate::nav::{Navigation, OnArrival};
use crate::simulation::destinations::{Order, Purpose};
use crate::simulation::orders::FARTHEST_FLIGHT;
use crate::simulation::roster::Roster;
use crate::simulation::types::check_range;
use crate::simulation::{FieldMode, Goal, Settings, Simulation, SimulationError, UnitDef, UnitId};

#[derive(Serialize, Deserialize)]
pub(super) struct World {
    tick: f32,
    fields: FieldMode,
    field_memory: u64,
    avoids_congestion: bool,
    ground: Ground,
    ticks: u64,
    /// By slot: its generation and user data.
    slots: Vec<(u32, u64)>,
    free_slots: Vec<u32>,
    orders: Vec<Option<StoredOrder>>,
    units: Vec<StoredUnit>,
}

#[derive(Serialize, Deserialize)]
struct StoredOrder {
    areas: Vec<[f32; 4]>,
    on_arrival: OnArrival,
    navigation: Navigation,
    leader: Option<([u32; 2], f32)>,
    flight: Option<f32>,
}

#[derive(Serialize, Deserialize)]
struct StoredUnit {
    slot: u32,
    position: [f64; 2],
    velocity: [f32; 2],
    radius: f32,
    speed: f32,
    starting_time: f32,
    time_gap: f32,
    priority: u8,
    push: Option<[f32; 2]>,
    task: Task,
}

#[derive(Serialize, Deserialize)]
enum Task {
    Idle,
    Holding,
    Driven([f32; 2]),
    Walking { order: u32, waypoints: Vec<[f32; 2]> },
    Resting { order: u32 },
}

impl World {
    pub fn of(simulation: &Simulation) -> Self {
        let Simulation { settings, destinations, roster, crowd, .. } = simulation;
        let orders = (0..destinations.orders.end())
            .map(|n| destinations.orders.try_get(n).map(StoredOrder::of));
        let (slots, free_slots) = roster.to_parts();
        Self {
            tick: settings.tick,
            fields: settings.fields,
            field_memory: settings.field_memory as u64,
            avoids_congestion: settings.avoids_congestion,
            ground: Ground::of(&simulation.map),
            ticks: simulation.ticks,
            slots,
            free_slots,
            orders: orders.collect(),
            units: crowd.members().map(|(index, _)| StoredUnit::of(simulation, index)).collect(),
        }
    }

    pub fn without_units(&self) -> Result<Simulation, SnapshotError> {
        let Self { tick, fields, avoids_congestion, ticks, .. } = *self;
        let field_memory = self.field_memory.try_into().unwrap_or(usize::MAX);
        let settings =
            Settings { tick, fields, field_memory, avoids_congestion, ..Settings::default() };
        let mut slots: Vec<u32> = self
            .units
            .iter()
            .map(|unit| unit.slot)
            .chain(self.free_slots.iter().copied())
            .collect();
        slots.sort_unstable();
        if !slots.iter().copied().eq(0..self.slots.len() as u32)
            || slots.len() > Simulation::MAX_UNITS
        {
            return Err(SnapshotError::damaged("its units are not numbered in order"));
        }
        let map = self.ground.to_map().map_err(SnapshotError::damaged)?;
        let empty = Simulation::new(map, settings).map_err(SnapshotError::damaged)?;
        let roster = Roster::from_parts(&self.slots, self.free_slots.clone());
        Ok(Simulation { roster, ticks, last_change: ticks, ..empty })
    }

    pub fn add_units(&self, simulation: &mut Simulation) -> Result<(), SimulationError> {
        let bodies: Vec<_> =
            self.units.iter().map(|unit| unit.body(simulation)).collect::<Result<_, _>>()?;
        let indices = simulation.add_bodies(&bodies);
        let mut by_order: BTreeMap<(u32, Vec<[u32; 2]>), Vec<usize>> = BTreeMap::new();
        for (unit, index) in self.units.iter().zip(indices.clone()) {
            let (id, cell) = (simulation.roster.id(unit.slot), simulation.map.cell_size());
            simulation.crowd.set_velocity(
                index,
                simulation.step_of(Vec2::from(unit.velocity) * cell).unwrap_or_default(),
            );
            unit.push.map_or(Ok(()), |push| simulation.push(id, Vec2::from(push) * cell))?;
            match unit.task {
                Task::Idle => {}
                Task::Holding => simulation.hold(&[id])?,
                Task::Driven(velocity) => simulation.drive(id, Vec2::from(velocity) * cell)?,
                Task::Resting { order } => {
                    by_order.entry((order, Vec::new())).or_default().push(index)
                }
                Task::Walking { order, ref waypoints } => {
                    let waypoints = waypoints.iter().map(|point| point.map(f32::to_bits)).collect();
                    by_order.entry((order, waypoints)).or_default().push(index);
                }
            }
        }
        for ((order, waypoints), indices) in by_order {
            let order = self.orders.get(order as usize).and_then(Option::as_ref);
            let order = order.ok_or(SimulationError::NoAreas)?.order(simulation)?;
            let waypoints = waypoints.iter().map(|point| {
                on_map(simulation, Vec2::from(point.map(f32::from_bits)).into())
                    .map(|area| area.min)
            });
            simulation.give(indices, waypoints.collect::<Result<_, _>>()?, order);
        }
        for (_, index) in self
            .units
            .iter()
            .zip(indices)
            .filter(|(unit, _)| matches!(unit.task, Task::Resting { .. }))
        {
            simulation.stop_walking(index);
            simulation.routing.assign(simulation.crowd.slot(index), None);
        }
        // Those were told when they got their orders.
        simulation.coming_events.clear();
        Ok(())
    }
}

impl StoredOrder {
    fn of(Order { goal, purpose }: &Order) -> Self {
        Self {
            areas: goal
                .areas
                .iter()
                .map(|Rect { min, max }| [min.x, min.y, max.x, max.y])
                .collect(),
            on_arrival: goal.on_arrival,
            navigation: goal.navigation,
            leader: if let Purpose::Follow(id, radius) = *purpose {
                Some(([id.slot, id.generation], radius))
            } else {
                None
            },
            flight: if let Purpose::Flee(distance) = *purpose { Some(distance) } else { None },
        }
    }

    fn order(&self, simulation: &Simulation) -> Result<Order, SimulationError> {
        let Self { on_arrival, navigation, .. } = *self;
        self.areas.first().ok_or(SimulationError::NoAreas)?;
        let areas = self
            .areas
            .iter()
            .map(|&[x0, y0, x1, y1]| on_map(simulation, Rect::new(x0, y0, x1, y1)));
        let purpose = match (self.leader, self.flight) {
            (Some(([slot, generation], radius)), _) => {
                simulation.check_radius(radius * simulation.map.cell_size() * JUST_UNDER)?;
                Purpose::Follow(UnitId { slot, generation }, radius)
            }
            (None, Some(distance)) => {
                check_range("distance", distance, 0.0, FARTHEST_FLIGHT)?;
                Purpose::Flee(distance)
            }
            (None, None) => Purpose::Reach,
        };
        Ok(Order {
            goal: Goal { areas: areas.collect::<Result<_, _>>()?, on_arrival, navigation },
            purpose,
        })
    }
}

/// A value that was at its limit must not be refused for the rounding on its way here and back.
const JUST_UNDER: f32 = 0.999_999;

fn on_map(simulation: &Simulation, area: Rect) -> Result<Rect, SimulationError> {
    let size = Vec2::new(simulation.map.width() as f32, simulation.map.height() as f32);
    let is_on_map = area.is_valid()
        && [area.min, area.max].iter().all(|&corner| Rect::from_size(size).contains(corner));
    if is_on_map { Ok(area) } else { Err(SimulationError::OffMap { place: area.min, size }) }
}

impl StoredUnit {
    fn of(simulation: &Simulation, index: usize) -> Self {
        let (crowd, per_second) =
            (&simulation.crowd, 1.0 / (QUANTA_PER_CELL * simulation.settings.tick));
        let (slot, body, habits) = (crowd.slot(index), crowd.body(index), crowd.habits(index));
        let control = crowd.control(index).copied().unwrap_or_default();
        let task = match (simulation.order_at(index).map(|order| order as u32), control.drive) {
            (Some(order), _) if crowd.is_walking(index) => {
                let waypoints =
                    simulation.routing.get(slot).into_iter().flat_map(|way| way.waypoints_left());
                Task::Walking { order, waypoints: waypoints.map(Vec2::to_array).collect() }
            }
            (Some(order), _) => Task::Resting { order },
            (None, Some(step)) => {
                Task::Driven((step.clamp_length_max(body.speed) * per_second * JUST_UNDER).into())
            }
            (None, None) if crowd.is_holding(index) => Task::Holding,
            (None, None) => Task::Idle,
        };
        Self {
            slot,
            position: (body.position.as_dvec2() / f64::from(QUANTA_PER_CELL)).into(),
            velocity: (crowd.velocity(index) * per_second).into(),
            radius: body.radius / QUANTA_PER_CELL,
            speed: body.speed * per_second,
            starting_time: habits.starting_time.unwrap_or_default(),
            time_gap: habits.time_gap,
            priority: habits.priority,
            push: (control.push != Vec2::ZERO)
                .then(|| (control.push * per_second * JUST_UNDER).into()),
            task,
        }
    }

    fn body(&self, simulation: &Simulation) -> Result<(u32, Body, Habits), SimulationError> {
        let Self { slot, radius, speed, starting_time, time_gap, priority, .. } = *self;
        let (cell, position) = (simulation.map.cell_size(), DVec2::from(self.position));
        let def = UnitDef {
            radius: radius * cell * JUST_UNDER,
            speed: speed * cell * JUST_UNDER,
            priority,
            ..UnitDef::default()
        };
        simulation.check_unit(&def)?;
        check_range("starting time", starting_time, 1e-9, 1e3)?;
        check_range("time gap", time_gap, 0.0, 6.0)?;
        let point = on_map(simulation, position.as_vec2().into())?.min;
        let mut position = (position * f64::from(QUANTA_PER_CELL)).as_ivec2();
        if !simulation.map.is_open(fixed::cell_of(position)) {
            position = fixed::from_cells(simulation.free_ground_near(point, def.radius)?);
        }
        let body = Body {
            position,
            radius: radius * QUANTA_PER_CELL,
            speed: speed * simulation.settings.tick * QUANTA_PER_CELL,
        };
        Ok((slot, body, Habits { starting_time: Some(starting_time), time_gap, priority }))
    }
}
