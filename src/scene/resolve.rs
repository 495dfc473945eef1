//! Turns the tables of a scene file into a script.

use toml::Spanned;

use super::Source;
use super::base_map::objects_called;
use super::file::{CrowdTable, EventTable, SceneFile, in_order};
use super::kind::Kind;
use super::script::{Action, Crowd, Inflow, Order, Script, TimedEvent};
use super::values::{CrowdName, Spot, Target};
use crate::formats::{LoadError, MapObject};
use crate::map::Rect;
use crate::nav::{Navigation, OnArrival};
use crate::simulation::{Goal, Simulation, SimulationError};

/// In seconds: about 12 days.
const LATEST_TIME: f64 = 1e6;
/// One event can speak to every crowd, and one name to many objects, so a short text can make many.
const MOST_ORDERS_AND_PLACES: usize = 1_000_000;

pub(super) fn check_count(source: &Source, file: &SceneFile) -> Result<(), LoadError> {
    let mut total = 0_u64;
    let excess = file.crowds.iter().find(|crowd| {
        total = total.saturating_add(*crowd.count.get_ref());
        total > Simulation::MAX_UNITS as u64
    });
    excess.map_or(Ok(()), |crowd| Err(source.blame(&crowd.count, SimulationError::TooManyUnits)))
}

/// The script, but for its doors, which need the map.
pub(super) fn script(
    source: &Source,
    file: &SceneFile,
    objects: &[MapObject],
) -> Result<Script, LoadError> {
    check_count(source, file)?;
    let mut resolver = Resolver { source, file, objects, script: Script::default(), spent: 0 };
    resolver.add_named()?;
    file.crowds.iter().try_for_each(|table| resolver.add_crowd(table))?;
    file.events.iter().try_for_each(|table| resolver.add_event(table))?;
    resolver.script.events.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Ok(resolver.script)
}

struct Resolver<'a> {
    source: &'a Source,
    file: &'a SceneFile,
    objects: &'a [MapObject],
    script: Script,
    /// Of [`MOST_ORDERS_AND_PLACES`].
    spent: usize,
}

impl Resolver<'_> {
    fn add_named(&mut self) -> Result<(), LoadError> {
        let Self { source, file, script, .. } = self;
        for (name, place) in in_order(&file.places) {
            if file.doors.contains_key(name) {
                return Err(source.blame(place, format!("`{name}` is already a door's name")));
            }
            script.places.push((place.get_ref().0, place.span().start));
        }
        for (name, line) in in_order(&file.lines) {
            let [from, to] = line.get_ref().0;
            script.places.push((Rect::new(from.x, from.y, to.x, to.y), line.span().start));
            script.lines.push((name.clone(), [from, to]));
        }
        for (name, place) in in_order(&file.areas) {
            let area = place.get_ref().0;
            if area.min.cmpeq(area.max).any() {
                return Err(source.blame(place, "a measuring area needs a width and a height"));
            }
            script.places.push((area, place.span().start));
            script.areas.push((name.clone(), area));
        }
        Ok(())
    }

    fn add_crowd(&mut self, table: &CrowdTable) -> Result<(), LoadError> {
        let (source, number) = (self.source, self.script.crowds.len());
        let first = self.script.crowds.last().map_or(0, |last| last.numbers.end);
        let name = match &table.name {
            Some(name) if self.crowd_named(name.get_ref()).is_some() => {
                return Err(source.blame(name, format!("two crowds are named `{name}`")));
            }
            Some(name) => name.get_ref().clone(),
            None => format!("crowd {number}"),
        };
        let area = table.area.as_ref().map(|area| match self.areas(area)?[..] {
            [only] => Ok(only),
            _ => {
                Err(source.blame(area, "a crowd starts in one area; give each a crowd of its own"))
            }
        });
        let area = area.transpose()?;
        let order = match (&table.goal, table.via.first(), &table.hold) {
            (Some(_), _, Some(hold)) if *hold.get_ref() => {
                return Err(source.blame(hold, "a crowd that holds its ground has no `goal`"));
            }
            (Some(goal), ..) => self.go(&table.via, goal, table.on_arrival, table.navigation)?,
            (None, Some(via), _) => return Err(source.blame(via, "`via` needs a `goal`")),
            (None, None, Some(hold)) if *hold.get_ref() => Order::Hold,
            (None, None, _) => Order::Stop,
        };
        let crowd = Crowd {
            name,
            numbers: first..first + *table.count.get_ref() as u32,
            kind: Kind::of(table, number),
            area,
            inflow: self.inflow(table)?,
            order: self.add_order(order),
            at: table.count.span().start,
        };
        self.script.crowds.push(crowd);
        Ok(())
    }

    fn inflow(&self, table: &CrowdTable) -> Result<Option<Inflow>, LoadError> {
        let start = table.start.as_ref().map_or(Ok(0.0), |start| self.time(start))?;
        let rate = table.rate.as_ref().map(|given| match *given.get_ref() {
            rate if rate.is_finite() && rate > 0.0 => Ok(rate),
            rate => Err(self
                .source
                .blame(given, format!("the rate must be above 0 units a second, not {rate}"))),
        });
        let rate = rate.transpose()?;
        Ok((start > 0.0 || rate.is_some()).then_some(Inflow { start, rate }))
    }

    fn add_event(&mut self, table: &EventTable) -> Result<(), LoadError> {
        let EventTable { at, close, open, crowd, via, goal, stop, hold, .. } = table;
        let has_details =
            !via.is_empty() || table.on_arrival.is_some() || table.navigation.is_some();
        let action = match (close, open, goal, stop, hold) {
            (.., None, _, _) if has_details => {
                return Err(self
                    .source
                    .blame(at, "`via`, `on_arrival` and `navigation` need a `goal`"));
            }
            (Some(door), None, None, false, false) | (None, Some(door), None, false, false) => {
                if let Some(crowd) = crowd {
                    return Err(self.source.blame(crowd, "a door opens and closes for all crowds"));
                }
                let doors = in_order(&self.file.doors);
                let index = doors.iter().position(|(name, _)| *name == door.get_ref());
                let unknown = || unknown("door", door.get_ref(), self.file.doors.keys());
                let index = index.ok_or_else(|| self.source.blame(door, unknown()))?;
                if close.is_some() { Action::Close(index) } else { Action::Open(index) }
            }
            (None, None, Some(_), false, false)
            | (None, None, None, true, false)
            | (None, None, None, false, true) => Action::Order(self.orders(table)?),
            _ => {
                let cause =
                    "an event needs exactly one of `close`, `open`, `goal`, `stop` and `hold`";
                return Err(self.source.blame(at, cause));
            }
        };
        let seconds = self.time(at)?;
        self.script.events.push(TimedEvent { seconds, action });
        Ok(())
    }

    /// Each crowd that an event speaks to, and its order. A crowd keeps the ways that it had.
    fn orders(&mut self, table: &EventTable) -> Result<Vec<(usize, usize)>, LoadError> {
        let crowds = match &table.crowd {
            Some(name) => self.crowd(name).map(|crowd| crowd..crowd + 1)?,
            None => 0..self.file.crowds.len(),
        };
        self.spend(crowds.len(), &table.at)?;
        let order_for = |crowd: usize| {
            let own = &self.file.crowds[crowd];
            let order = match &table.goal {
                Some(goal) => {
                    let on_arrival = table.on_arrival.unwrap_or(own.on_arrival);
                    self.go(
                        &table.via,
                        goal,
                        on_arrival,
                        table.navigation.unwrap_or(own.navigation),
                    )?
                }
                None if table.hold => Order::Hold,
                None => Order::Stop,
            };
            Ok((crowd, self.add_order(order)))
        };
        crowds.map(order_for).collect()
    }

    fn add_order(&mut self, order: Order) -> usize {
        self.script.orders.push(order);
        self.script.orders.len() - 1
    }

    fn go(
        &mut self,
        via: &[Spanned<Target>],
        goal: &Spanned<Target>,
        on_arrival: OnArrival,
        navigation: Navigation,
    ) -> Result<Order, LoadError> {
        let legs = via.iter().map(|target| (target, OnArrival::Pass)).chain([(goal, on_arrival)]);
        legs.map(|(target, on_arrival)| {
            Ok(Goal { areas: self.areas(target)?, on_arrival, navigation })
        })
        .collect::<Result<_, _>>()
        .map(Order::Go)
    }

    fn areas(&mut self, target: &Spanned<Target>) -> Result<Vec<Rect>, LoadError> {
        let SceneFile { places, doors, .. } = self.file;
        let mut areas = Vec::new();
        for spot in &target.get_ref().0 {
            match spot {
                Spot::At(area) => {
                    self.script.places.push((*area, target.span().start));
                    areas.push(*area);
                }
                Spot::Named(name) => {
                    let own = (places.get(name).map(|place| place.get_ref().0))
                        .or_else(|| Some(doors.get(name)?.get_ref().bounds()));
                    let found =
                        own.map_or_else(|| objects_called(self.objects, name), |own| vec![own]);
                    if found.is_empty() {
                        let objects = self.objects.iter().map(|object| &object.name);
                        let known = places.keys().chain(doors.keys()).chain(objects);
                        return Err(self.source.blame(target, unknown("place", name, known)));
                    }
                    areas.extend(found);
                }
            }
        }
        self.spend(areas.len(), target)?;
        Ok(areas)
    }

    fn spend<T>(&mut self, count: usize, given: &Spanned<T>) -> Result<(), LoadError> {
        self.spent += count;
        let cause = || {
            format!(
                "a scene gives its crowds up to {MOST_ORDERS_AND_PLACES} orders and places in all"
            )
        };
        (self.spent <= MOST_ORDERS_AND_PLACES).ok_or_else(|| self.source.blame(given, cause()))
    }

    fn crowd_named(&self, name: &str) -> Option<usize> {
        self.script.crowds.iter().position(|crowd| crowd.name == name)
    }

    fn crowd(&self, given: &Spanned<CrowdName>) -> Result<usize, LoadError> {
        let crowds = &self.script.crowds;
        let found = match given.get_ref() {
            CrowdName::Number(number) if *number < crowds.len() => Ok(*number),
            CrowdName::Number(number) => {
                Err(format!("there is no crowd {number}: the scene has {}, from 0", crowds.len()))
            }
            CrowdName::Name(name) => (self.crowd_named(name))
                .ok_or_else(|| unknown("crowd", name, crowds.iter().map(|crowd| &crowd.name))),
        };
        found.map_err(|cause| self.source.blame(given, cause))
    }

    fn time(&self, given: &Spanned<f64>) -> Result<f64, LoadError> {
        let seconds = *given.get_ref();
        let cause = || format!("a time must be from 0 to {LATEST_TIME} seconds, not {seconds}");
        let is_legal = (0.0..=LATEST_TIME).contains(&seconds);
        is_legal.then_some(seconds).ok_or_else(|| self.source.blame(given, cause()))
    }
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a String>) -> String {
    let known: Vec<String> =
        known.filter(|name| !name.is_empty()).map(|name| format!("`{name}`")).collect();
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    format!("no {what} is named `{name}`; the scene has {known}")
}
