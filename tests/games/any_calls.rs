//! Random sequences of every call, with hostile values among them.

use std::sync::OnceLock;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use throng::*;

use crate::common::{on_threads, random_map};

const HOSTILE: [f32; 9] =
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, 0.0, 1e-30, 1e9, f32::MAX, -f32::MAX];

struct Caller {
    rng: Xoshiro256PlusPlus,
    size: Vec2,
    /// Every unit that there has been.
    ids: Vec<UnitId>,
    /// A goal that it keeps moving a little.
    target: Vec2,
}

impl Caller {
    fn number(&mut self, low: f32, high: f32) -> f32 {
        if self.rng.random_bool(0.03) {
            *HOSTILE.choose(&mut self.rng).unwrap()
        } else {
            self.rng.random_range(low..=high)
        }
    }

    fn point(&mut self) -> Vec2 {
        Vec2::new(self.number(0.0, self.size.x), self.number(0.0, self.size.y))
    }

    fn velocity(&mut self) -> Vec2 {
        Vec2::new(self.number(-30.0, 30.0), self.number(-30.0, 30.0))
    }

    fn area(&mut self) -> Rect {
        let min = self.point();
        Rect { min, max: min + self.number(0.0, 6.0) * f32::from(self.rng.random::<bool>()) }
    }

    fn cells(&mut self) -> CellRect {
        let min = self.point().as_ivec2();
        let min = Cell::new(min.x, min.y);
        CellRect {
            min,
            max: min.offset(self.number(0.0, 8.0) as i32, self.number(0.0, 2.0) as i32),
        }
    }

    fn goal(&mut self) -> Goal {
        let areas = (0..*[1, 1, 1, 1, 1, 2, 3, 0].choose(&mut self.rng).unwrap())
            .map(|_| self.area())
            .collect();
        let on_arrival =
            *[OnArrival::Stop, OnArrival::Leave, OnArrival::Pass].choose(&mut self.rng).unwrap();
        Goal {
            areas,
            on_arrival,
            navigation: if self.rng.random_bool(0.25) {
                Navigation::Path
            } else {
                Navigation::Field
            },
        }
    }

    fn def(&mut self) -> UnitDef {
        let widest = *[0.3, 0.3, 0.5, 1.5].choose(&mut self.rng).unwrap();
        UnitDef {
            radius: self.number(0.1, widest),
            speed: self.number(0.5, 12.0),
            acceleration: self.rng.random_bool(0.3).then(|| self.number(0.5, 50.0)),
            time_gap: self.number(0.0, 2.0),
            priority: self.number(0.0, 15.0) as u8,
            user_data: self.rng.random(),
        }
    }

    /// Mostly living ones, and now and then the same one twice.
    fn units(&mut self, simulation: &Simulation) -> Vec<UnitId> {
        let (first, count) =
            (self.rng.random_range(0..self.ids.len()), self.rng.random_range(0..200));
        let any_stale = self.rng.random_bool(0.1);
        let ids = self.ids.iter().cycle().skip(first).take(count).copied();
        ids.filter(|&id| any_stale || simulation.unit(id).is_some()).collect()
    }

    fn unit(&mut self) -> UnitId {
        *self.ids.choose(&mut self.rng).unwrap()
    }

    fn change(&mut self, simulation: &mut Simulation) -> Result<(), SimulationError> {
        let units = self.units(simulation);
        match self.rng.random_range(0..20) {
            0 => simulation.spawn(self.point(), &self.def()).map(|id| self.ids.push(id)),
            1 | 2 => {
                let (def, at) = (self.def(), self.point());
                let block =
                    (0..40).map(|n| (at + Vec2::new((n % 8) as f32, (n / 8) as f32) * 0.7, def));
                simulation.spawn_many(block).map(|ids| self.ids.extend(ids))
            }
            3 => simulation.remove(self.unit()),
            4 => simulation.remove_many(&units[..units.len() / 20]),
            5 | 6 => simulation.send(&units, self.goal()),
            7 => simulation.send_via(
                &units[..units.len() / 8],
                &[self.point(), self.point()],
                self.goal(),
            ),
            8 | 9 => {
                self.target = (self.target + self.velocity() / 20.0).max(Vec2::ZERO).min(self.size);
                simulation.send_all(Goal::stop_at(self.target))
            }
            10 => simulation.follow(&units, self.unit()),
            11 => simulation.flee(&units, self.area(), self.number(0.0, 40.0)),
            12 => simulation.stop(&units[..units.len() / 8]),
            13 => simulation.hold(&units[..units.len() / 8]),
            14 => simulation.set_position(self.unit(), self.point()),
            15 => simulation.push(self.unit(), self.velocity()),
            16 => simulation.drive(self.unit(), self.velocity()),
            17 => {
                if units.len() < 30 {
                    simulation.finish_planning()
                }
                Ok(())
            }
            _ => simulation
                .fill(self.cells(), *[0, 0, 0, 1, 1, 3, 200].choose(&mut self.rng).unwrap()),
        }
    }

    fn ask(&mut self, simulation: &Simulation) {
        let (id, radius) = (self.unit(), self.number(0.1, 2.0));
        let found = simulation.units_in_circle(self.point(), self.number(0.0, 9.0)).count()
            + simulation.units_in_rect(self.area()).count()
            + simulation.nearest_units(self.point(), self.number(0.0, 9.0) as usize).len();
        std::hint::black_box(found);
        assert!(
            simulation.cast_ray(self.point(), self.point()).is_none_or(|hit| hit.point.is_finite())
        );
        assert!(simulation.remaining_distance(id).is_none_or(|distance| distance >= 0.0));
        assert!(simulation.route_of(id).all(Vec2::is_finite));
        assert!(
            simulation
                .field_of(id)
                .is_none_or(|field| field.direction_at(self.point()).is_finite())
        );
        let preview = simulation.preview(self.cells(), Map::WALL);
        let (from, goal) = (self.point(), self.goal());
        assert!(preview.cut_off().len() <= simulation.walking());
        assert_eq!(
            preview.route(from, &goal, radius).ok().map(|route| route.is_some()),
            preview.connects(from, &goal, radius).ok()
        );
    }
}

/// Makes the calls of a seed, and has `between` do what should make no difference. Returns a hash of all states.
fn play(seed: u64, simd: SimdLevel, between: impl Fn(&mut Simulation, &mut Caller)) -> u64 {
    let is_large = seed % 12 == 3;
    let map = if is_large { Map::new(500, 400).unwrap() } else { random_map(seed, 150).0 };
    let fields = if seed % 3 == 1 { FieldMode::Segmented } else { FieldMode::Whole };
    let mut simulation =
        Simulation::new(map, Settings { simd, fields, ..Settings::default() }).unwrap();
    let size = simulation.map().world_size();
    let grid = (0..if is_large { 4000 } else { 9 })
        .map(|n| (size * Vec2::new((n % 80) as f32, (n / 80) as f32) / 80.0, UnitDef::HORDE));
    let Ok(ids) = simulation.spawn_many(grid) else { return 0 };
    let [mut caller, mut bystander] = [seed, !seed].map(|seed| Caller {
        rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        size,
        ids: ids.clone(),
        target: size / 2.0,
    });
    let mut hash = 0_u64;
    for _ in 0..if is_large { 30 } else { 80 } {
        let before = simulation.clone();
        if caller.change(&mut simulation).is_err() {
            assert_eq!(
                (simulation.state_hash(), simulation.map(), simulation.walking()),
                (before.state_hash(), before.map(), before.walking())
            );
            // The bystanders of two runs choose differently, so whatever else it changed shows later.
            simulation = if bystander.rng.random() { before } else { simulation };
        }
        between(&mut simulation, &mut bystander);
        simulation.advance(caller.number(0.0, 0.25));
        let map = simulation.map();
        assert!(
            simulation
                .units()
                .all(|unit| map.is_open(map.cell_at(unit.position)) && unit.velocity.is_finite()),
            "seed {seed}"
        );
        hash = hash.rotate_left(7)
            ^ simulation.state_hash().wrapping_add(simulation.events().len() as u64);
    }
    hash
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("THRONG_SEEDS").map_or(8, |count| count.parse().unwrap())
}

fn plain(seed: u64) -> u64 {
    static KNOWN: [OnceLock<u64>; 8] = [const { OnceLock::new() }; 8];
    let play = || play(seed, SimdLevel::default(), |_, _| {});
    KNOWN.get(seed as usize).map_or_else(play, |known| *known.get_or_init(play))
}

#[test]
fn any_calls_give_the_same_hashes_on_any_threads_at_any_simd_level_and_in_any_build() {
    // It changes with any change to how units move. Then check it with `cargo test --release` too.
    const GOLDEN: u64 = 0xf68b_5557_ed06_9a47;
    let levels = SimdLevel::available();
    for seed in seeds() {
        let other = on_threads([3, 1][seed as usize / 4 % 2], || {
            play(seed, levels[(seed as usize + 2) % levels.len()], |_, _| {})
        });
        assert_eq!(other, plain(seed), "seed {seed}");
    }
    let all = (0..8).map(plain).fold(0, |all: u64, hash| all.rotate_left(1) ^ hash);
    assert_eq!(all, GOLDEN, "{all:#x}");
}

#[test]
fn queries_and_previews_change_no_result() {
    for seed in seeds() {
        assert_eq!(
            play(seed, SimdLevel::default(), |simulation, bystander| bystander.ask(simulation)),
            plain(seed),
            "seed {seed}"
        );
    }
}

#[test]
fn a_copy_or_a_save_and_load_at_any_point_changes_no_result() {
    for seed in seeds() {
        let resumed = play(seed, SimdLevel::default(), |simulation, bystander| {
            match bystander.rng.random_range(0..6) {
                0 | 1 => *simulation = Simulation::load(&simulation.save()).unwrap(),
                2 => *simulation = simulation.clone(),
                _ => {}
            }
        });
        assert_eq!(resumed, plain(seed), "seed {seed}");
    }
}
