//! Saves.

use throng::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::common::run::Run;

/// A unit of every kind of task, and on a large map a field that is still being built.
fn in_mid_run(size: u32) -> (Simulation, Vec<UnitId>) {
    let mut map = Map::new(size, size).unwrap().with_cell_size(2.0).unwrap();
    map.fill(CellRect::new(Cell::new(8, 0), Cell::new(8, 9)), Map::WALL);
    map.fill(Cell::new(3, 3), 7);
    let mut simulation = Simulation::new(map, Settings::default()).unwrap();
    let def = |n: u64| UnitDef {
        user_data: n,
        priority: n as u8,
        acceleration: Some(3.0),
        ..UnitDef::HORDE
    };
    let ids = simulation
        .spawn_many((0..10).map(|n| (Vec2::new(2.0, 2.0 + 2.0 * n as f32), def(n))))
        .unwrap();
    simulation.send(&ids[..1], Goal::stop_at(Vec2::new(2.5, 2.0))).unwrap();
    simulation.remove(ids[1]).unwrap();
    (0..20).for_each(|_| simulation.step());
    simulation
        .send_via(&ids[2..3], &[Vec2::new(5.0, 28.0)], Goal::stop_at(Vec2::new(28.0, 3.0)))
        .unwrap();
    simulation.follow(&ids[3..4], ids[2]).unwrap();
    simulation.flee(&ids[4..5], Vec2::new(1.0, 10.0), 8.0).unwrap();
    simulation.hold(&ids[5..6]).unwrap();
    simulation.drive(ids[6], Vec2::X).unwrap();
    simulation.push(ids[7], Vec2::X).unwrap();
    simulation
        .send(&ids[8..9], Goal::leave_at(Vec2::splat(29.0)).or(Rect::new(20.0, 0.0, 22.0, 2.0)))
        .unwrap();
    simulation.step();
    (simulation, ids)
}

#[test]
fn a_save_in_the_middle_of_a_fields_build_and_of_its_repair_equals_the_unbroken_run() {
    let (mut unbroken, ids) = in_mid_run(1200);
    assert!(unbroken.field_of(ids[8]).is_none());
    let mut resumed = Simulation::load(&unbroken.save()).unwrap();
    let mut saved_in_repair = false;
    for tick in 0..60 {
        for simulation in [&mut unbroken, &mut resumed] {
            if tick == 20 {
                simulation
                    .fill(CellRect::new(Cell::new(9, 16), Cell::new(900, 16)), Map::WALL)
                    .unwrap();
            }
            simulation.step();
        }
        if tick == 20 {
            saved_in_repair = !resumed.field_of(ids[8]).unwrap().is_complete();
            resumed = Simulation::load(&resumed.save()).unwrap();
        }
        assert_eq!(resumed.state_hash(), unbroken.state_hash());
    }
    assert!(saved_in_repair);
}

#[test]
fn a_few_units_that_come_and_go_in_every_tick_keep_the_rules_and_their_bits_through_saves() {
    let scene = "map.size = [70, 70]\nmap.walls = [[30, 0, 32, 50]]\n[[crowd]]\ncount = 3500\ngoal = [65, 5]";
    let mut run = Run::scene(scene, 0);
    let (mut resumed, mut ids) = (run.simulation.clone(), run.ids());
    for tick in 0..90 {
        // Pairs of newcomers, each all but touching the other and standing in the crowd's way.
        let places = (0..300)
            .map(|n| Vec2::new((n * 7 % 25 + 2) as f32, (n * 13 + tick * 5) as f32 % 67.3 + 1.0));
        let free = places.filter(|&at| run.simulation.units_in_circle(at, 0.45).next().is_none());
        let new: Vec<_> = free
            .take(1)
            .flat_map(|at| [-0.21, 0.21].map(|x| (at + Vec2::X * x, UnitDef::default())))
            .collect();
        let gone = ids.pop().unwrap();
        for simulation in [&mut run.simulation, &mut resumed] {
            let new = simulation.spawn_many(new.clone()).unwrap();
            simulation.send(&new[..1], Goal::stop_at(Vec2::new(65.0, 5.0))).unwrap();
            simulation.remove(gone).unwrap();
        }
        if tick % 7 == 0 {
            resumed = Simulation::load(&resumed.save()).unwrap();
        }
        run.step();
        assert_eq!(
            run.simulation.units_in_rect(Rect::new(0.0, 0.0, 70.0, 70.0)).count(),
            run.simulation.len()
        );
        crate::common::on_threads(1, || resumed.step());
        if tick % 5 == 0 {
            resumed = Simulation::load(&resumed.save()).unwrap();
        }
        assert_eq!(resumed.state_hash(), run.simulation.state_hash(), "tick {tick}");
    }
}

/// It was saved from `in_mid_run(16)`, and stands for what users keep. Never save it again.
const FORMAT_1: &[u8] = include_bytes!("format-1.snapshot");

fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    let end = bytes.len() - 8;
    let checksum = xxh3_64(&bytes[..end]);
    bytes[end..].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

#[test]
fn a_stored_snapshot_opens_whole_by_this_engine_and_by_any_other() {
    let (world, attachment, revision, engine): (&[u8], &[u8], u32, &[u8]) =
        postcard::from_bytes(&FORMAT_1[12..]).unwrap();
    let frame = postcard::to_vec(&(world, attachment, revision + 1000, &engine[..0])).unwrap();
    let by_another = with_checksum([&FORMAT_1[..12], &frame, &[0; 8]].concat());
    for bytes in [FORMAT_1, &by_another] {
        let ((original, ids), loaded) = (in_mid_run(16), Simulation::load(bytes).unwrap());
        assert_eq!((loaded.map(), loaded.ticks(), loaded.unit(ids[1])), (original.map(), 21, None));
        for unit in original.units() {
            let same = loaded.unit(unit.id).unwrap();
            assert_eq!(
                (same.state, same.user_data, same.radius),
                (unit.state, unit.user_data, unit.radius)
            );
            assert!(same.position.distance(unit.position) < 0.1 && (same.speed - 4.0).abs() < 1e-4);
        }
        let mut run = Run::new(loaded);
        run.checker.top_speed = Some(8.0);
        let mut nearest_to_waypoint = f32::MAX;
        run.watch_until_arrived(60.0, |unit| {
            if unit.id == ids[2] {
                nearest_to_waypoint =
                    nearest_to_waypoint.min(unit.position.distance(Vec2::new(5.0, 28.0)))
            }
        });
        let at = |n: usize| run.simulation.unit(ids[n]).unwrap().position;
        assert!(nearest_to_waypoint < 2.0 && at(3).distance(Vec2::new(28.0, 3.0)) < 2.0);
        assert!(at(4).distance(Vec2::new(1.0, 10.0)) >= 8.0);
        assert!(at(6).x > 10.0 && run.simulation.unit(ids[8]).is_none());
    }
}

#[test]
fn a_damaged_snapshot_is_refused_with_the_cause() {
    let bytes = in_mid_run(16).0.save();
    let load = |bytes: &[u8]| Simulation::load(bytes).unwrap_err().to_string();
    assert_eq!(load(b"[map]"), "this is not a throng snapshot");
    for place in (8..bytes.len()).step_by(97) {
        let mut changed = bytes.clone();
        changed[place] ^= 4;
        assert!(load(&changed).contains("damaged") && load(&bytes[..place]).contains("damaged"));
    }
    let mut newer = bytes;
    newer[8] = 9;
    assert_eq!(
        load(&with_checksum(newer)),
        "the snapshot has format 9, but this release reads only up to 1"
    );
}

#[test]
fn a_save_that_fails_leaves_what_was_there() {
    let folder = tempfile::tempdir().unwrap();
    let (simulation, path) = (in_mid_run(16).0, folder.path().join("game.save"));
    std::fs::write(&path, "old").unwrap();
    let old = std::fs::File::open(&path).unwrap();
    simulation.save_to(&path).unwrap();
    assert_eq!(std::io::read_to_string(old).unwrap(), "old", "the old file is never written to");
    assert_eq!(
        Simulation::load(&std::fs::read(&path).unwrap()).unwrap().state_hash(),
        simulation.state_hash()
    );
    let taken = folder.path().join("folder");
    std::fs::create_dir_all(taken.join("inside")).unwrap();
    assert!(simulation.save_to(&taken).is_err() && taken.join("inside").is_dir());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_study_resumes_with_its_sources_events_and_counts_but_not_in_another_scene() {
    let scene = Scene::built_in("station").unwrap();
    let mut unbroken = scene.study().unwrap();
    (0..500).for_each(|_| unbroken.step());
    let mut resumed = scene.resume(&unbroken.save()).unwrap();
    assert!(Scene::built_in("door").unwrap().resume(&unbroken.save()).is_err());
    let [unbroken, resumed] = [&mut unbroken, &mut resumed].map(|study| {
        (0..1500).for_each(|_| study.step());
        (
            study.simulation().state_hash(),
            study.arrived(),
            study.lines().map(|line| line.count()).collect::<Vec<_>>(),
        )
    });
    assert_eq!(unbroken, resumed);
}
