//! Gives the orders: to new units, to those that have passed a goal, and at the events' times.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;

use super::{Leg, Member, Study};
use crate::map::Map;
use crate::scene::script::{Action, Order};
use crate::simulation::{Event, Goal, SimulationError, UnitDef, UnitId};

impl Study {
    /// Sends units to a goal as [`Simulation::send`](crate::Simulation::send) does. They give up
    /// the goals that the scene had for them, until an event orders their crowd anew.
    pub fn send(&mut self, units: &[UnitId], goal: Goal) -> Result<(), SimulationError> {
        self.simulation.send(units, goal)?;
        self.set_out(units, Leg::Last);
        Ok(())
    }

    /// Spawns a crowd's next units, and gives them its order.
    pub(super) fn enter(
        &mut self,
        crowd: usize,
        units: impl IntoIterator<Item = (Vec2, UnitDef)>,
    ) -> Result<(), SimulationError> {
        let ids = self.simulation.spawn_many(units)?;
        let (members, entered) =
            (&mut self.progress.members, &mut self.progress.crowds[crowd].entered);
        for (id, number) in ids.iter().zip(self.script.crowds[crowd].numbers.start + *entered..) {
            members.resize(members.len().max(id.index() + 1), None);
            members[id.index()] =
                Some(Member { generation: id.generation, number, leg: Leg::Last });
        }
        *entered += ids.len() as u32;
        self.progress.meters.greet(&self.simulation, &ids);
        self.direct(crowd, 0, &ids);
        Ok(())
    }

    pub(super) fn fire_events(&mut self) {
        let (script, now) = (Arc::clone(&self.script), self.seconds());
        let coming = &script.events[self.progress.next_event..];
        for event in coming.iter().take_while(|event| event.seconds <= now) {
            self.progress.next_event += 1;
            match &event.action {
                Action::Close(door) | Action::Open(door) => {
                    let is_closing = matches!(event.action, Action::Close(_));
                    for &(cells, cost) in &script.doors[*door].0 {
                        // A door stays open for a body that fits nowhere else on the map.
                        _ = self.simulation.fill(cells, if is_closing { Map::WALL } else { cost });
                    }
                }
                Action::Order(orders) => {
                    for &(crowd, order) in orders {
                        self.progress.crowds[crowd].order = order;
                        let units = self.simulation.units();
                        let members = units.filter(|unit| {
                            self.number_of(unit.id).is_some_and(|number| {
                                script.crowds[crowd].numbers.contains(&number)
                            })
                        });
                        self.direct(crowd, 0, &members.map(|unit| unit.id).collect::<Vec<_>>());
                    }
                }
            }
        }
    }

    pub(super) fn follow_arrivals(&mut self) {
        let mut onward: BTreeMap<(usize, u32), Vec<UnitId>> = BTreeMap::new();
        for event in self.simulation.events() {
            let Event::Arrived(unit) = event else { continue };
            let Some(member) = Member::find(&self.progress.members, unit.id) else { continue };
            let crowd = self.script.crowd_of(member.number);
            match member.leg {
                // It may have been given another order, and have left.
                Leg::Via(leg) if self.simulation.unit(unit.id).is_some() => {
                    onward.entry((crowd, leg + 1)).or_default().push(unit.id)
                }
                Leg::Via(_) | Leg::Last => {
                    self.progress.members[unit.id.index()] =
                        Some(Member { leg: Leg::Done, ..member });
                    self.progress.crowds[crowd].arrived += 1;
                    self.progress.last_arrival = self.simulation.ticks();
                }
                Leg::Done => {}
            }
        }
        onward.into_iter().for_each(|((crowd, leg), units)| self.direct(crowd, leg, &units));
    }

    /// Has some of a crowd follow its order, from this leg on.
    fn direct(&mut self, crowd: usize, leg: u32, units: &[UnitId]) {
        let outcome = match &self.script.orders[self.progress.crowds[crowd].order] {
            Order::Stop => self.simulation.stop(units),
            Order::Hold => self.simulation.hold(units),
            Order::Go(goals) => {
                let (goal, is_last) =
                    (goals[leg as usize].clone(), leg as usize + 1 == goals.len());
                self.set_out(units, if is_last { Leg::Last } else { Leg::Via(leg) });
                self.simulation.send(units, goal)
            }
        };
        outcome.expect("the units are alive, and the goals were checked at the start");
    }

    fn set_out(&mut self, units: &[UnitId], leg: Leg) {
        for &id in units {
            let Some(member) = Member::find(&self.progress.members, id) else { continue };
            self.progress.members[id.index()] = Some(Member { leg, ..member });
            if member.leg == Leg::Done {
                self.progress.crowds[self.script.crowd_of(member.number)].arrived -= 1;
            }
        }
    }
}
