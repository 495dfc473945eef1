//! The viewer's behaviour, with no window.

use std::fs;
use std::time::{Duration, Instant};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use throng::{Cell, Directions, Metric};

use super::*;
use crate::viewer::engine::Snapshot;

const PANE: Vec2 = Vec2::new(820.0, 420.0);
const YARD: &str = "
    map.size = [40, 20]
    crowd = [{ count = 30, area = [0, 0, 10, 10] }, { count = 20, area = [0, 10, 10, 20] }]";

fn paused(scene: &str) -> Model {
    let mut model = Model::new(Path::new("yard"), Scene::parse(scene).unwrap()).unwrap();
    model.apply(Action::TogglePause);
    model.advance(0.0, PANE);
    model
}

impl Model {
    fn snapshot(&self) -> &Snapshot {
        &self.engine.frame.snapshots[0]
    }

    fn drag_over(&mut self, tool: Tool, world: &[[f32; 2]]) {
        let camera = self.viewport().camera;
        let points = world.iter().map(|&point| camera.to_screen(point.into()));
        let moves = points.enumerate().map(|(n, at)| [Action::Press, Action::Drag][n.min(1)](at));
        let actions = [Action::Use(tool)].into_iter().chain(moves).chain([Action::Release]);
        actions.for_each(|action| self.apply(action));
    }

    #[track_caller]
    fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !(self.jobs.is_empty() && holds(self)) {
            assert!(start.elapsed() < Duration::from_secs(30), "gave up waiting");
            std::thread::sleep(Duration::from_millis(1));
            self.advance(0.02, PANE);
        }
    }

    fn save_as(&mut self, path: &Path) {
        let name = Action::Name(path.display().to_string());
        [Action::AskToSave, name, Action::Confirm].into_iter().for_each(|step| self.apply(step));
        self.wait_until(|_| true);
    }
}

#[test]
fn zooming_keeps_the_point_under_the_cursor_and_panning_keeps_the_map_in_sight() {
    let (mut model, cursor) = (paused(YARD), Vec2::new(610.0, 220.0));
    let before = model.viewport().camera;
    model.apply(Action::Zoom { factor: 3.0, about: cursor });
    let after = model.viewport().camera;
    assert_eq!(after.scale, 3.0 * before.scale);
    assert!(after.to_world(cursor).distance(before.to_world(cursor)) < 1e-4);
    model.apply(Action::Pan(Vec2::splat(1e6)));
    assert!(model.viewport().camera.to_screen(Vec2::ZERO).distance(PANE / 2.0) < 1e-3);
}

#[test]
fn sources_and_events_play_tick_by_tick_and_reset() {
    let mut model = paused(
        "map.size = [9, 9]
        doors.gate = [0, 0, 1, 1]
        crowd = [{ count = 5, rate = 20 }]
        event = [{ at = 0.1, close = 'gate' }]",
    );
    let state = |model: &Model| (model.snapshot().units, model.map().costs()[0]);
    (0..3).for_each(|_| model.apply(Action::Forward));
    model.wait_until(|model| model.snapshot().ticks == 3);
    assert_eq!(state(&model), (4, 0));
    model.apply(Action::Reset);
    model.wait_until(|model| model.snapshot().ticks == 0);
    assert_eq!(state(&model), (1, 1));
}

#[test]
fn an_order_goes_to_the_selection_alone() {
    let mut model = paused(YARD);
    model.drag_over(Tool::Select, &[[-1.0, 10.0], [12.0, 21.0]]);
    model.drag_over(Tool::Target, &[[20.0, 5.0], [30.0, 15.0]]);
    [Action::Speed(usize::MAX), Action::TogglePause].into_iter().for_each(|step| model.apply(step));
    model.wait_until(|model| model.snapshot().ticks > 1500);
    assert_eq!((model.snapshot().selected, model.snapshot().arrived), (20, 20));
}

#[test]
fn strokes_have_no_gaps_and_undo_and_redo_retrace_every_map() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let base = Map::from_rows(&"..3#.9..#...\n".repeat(9)).unwrap();
    let lay = |map: &mut Map, patches: &[_]| {
        patches.iter().for_each(|&(cells, cost): &painting::Patch| map.fill(cells, cost));
    };
    let (mut painting, mut map, mut history) = (Painting::default(), base.clone(), Vec::new());
    for cost in 10..50 {
        history.push(map.clone());
        let width = rng.random_range(1..4);
        let cells = [(); 3].map(|()| Cell::new(rng.random_range(0..12), rng.random_range(0..9)));
        for cell in cells {
            lay(&mut map, &painting.stroke_to(cell, width, cost, base.bounds()));
        }
        painting.lift();
        let stroke = map.costs().iter().map(|&laid| u8::from(laid == cost)).collect();
        let stroke = Map::from_costs(12, 9, stroke).unwrap();
        let route = throng::Pathfinder::default().find(&stroke, cells[0], cells[2]);
        assert!(route.unwrap().is_some(), "{cells:?}");
    }
    let last = map.clone();
    for earlier in history.iter().rev() {
        lay(&mut map, &painting.undo(&base));
        assert_eq!(map.costs(), earlier.costs());
    }
    history.iter().for_each(|_| lay(&mut map, &painting.redo()));
    assert_eq!(map.costs(), last.costs());
}

#[test]
fn a_saved_scene_is_the_one_that_a_reset_plays() {
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [bare, saved] = [folders[0].path().join("it's.map"), folders[1].path().join("a.toml")];
    fs::write(&bare, format!("type octile\nheight 8\nwidth 8\nmap\n{}", "...@....\n".repeat(8)))
        .unwrap();
    let station = (Path::new("station"), [[20.0, 10.0], [40.0, 12.0]], 155);
    for (name, stroke, units) in [(bare.as_path(), [[5.5, 0.5], [6.5, 1.5]], 2), station] {
        let mut model = paused(YARD);
        model.apply(Action::Open(name.into()));
        model.wait_until(|model| model.document.name == name);
        model.apply(Action::Brush(1));
        model.drag_over(Tool::Terrain, &stroke);
        model.apply(Action::Scale([0.25, 2.0, 0.5]));
        model.apply(Action::Reset);
        _ = fs::remove_file(&saved);
        model.save_as(&saved);

        let scene = Scene::load(&saved).unwrap();
        assert!(!model.document.has_unsaved_edits());
        assert_eq!(scene.map(), model.map());
        assert_ne!(scene.map(), model.document.scene.map());
        let (unit, _) = scene.crowds().next().unwrap();
        assert_eq!((unit.speed, unit.radius), (2.68, 0.1));
        assert!(scene.study().unwrap().units().abs_diff(units) <= 1);
    }
}

#[test]
fn neither_edits_nor_files_are_lost_without_a_yes() {
    let (mut model, folder) = (paused(YARD), tempfile::tempdir().unwrap());
    let taken = folder.path().join("taken.toml");
    fs::write(&taken, "[map").unwrap();
    model.drag_over(Tool::Wall, &[[20.0, 5.0]]);

    model.apply(Action::Open(taken.clone()));
    model
        .wait_until(|model| model.notice.as_ref().is_some_and(|it| it.text.contains("taken.toml")));
    for threat in [Action::Open("door".into()), Action::Quit] {
        model.apply(threat);
        model.wait_until(|model| matches!(model.dialog, Some(Dialog::Discard(_))));
        model.apply(Action::Cancel);
    }
    assert!(model.document.has_unsaved_edits() && !model.has_quit());

    model.save_as(&taken.with_extension(""));
    assert_eq!(fs::read_to_string(&taken).unwrap(), "[map");
    model.apply(Action::Confirm);
    model.apply(Action::Quit);
    model.apply(Action::Confirm);
    model.wait_until(Model::has_quit);
    assert!(!Scene::load(&taken).unwrap().map().is_open(Cell::new(20, 5)));
}

#[test]
fn saving_first_goes_on_to_open_or_quit_unless_it_is_cancelled() {
    let (mut model, folder) = (paused(YARD), tempfile::tempdir().unwrap());
    model.drag_over(Tool::Wall, &[[20.0, 5.0]]);
    [Action::Quit, Action::AskToSave, Action::Cancel]
        .into_iter()
        .for_each(|step| model.apply(step));
    model.save_as(&folder.path().join("a"));
    assert!(!model.has_quit());

    model.drag_over(Tool::Wall, &[[30.0, 5.0]]);
    model.apply(Action::Open("door".into()));
    model.wait_until(|model| model.dialog.is_some());
    model.save_as(&folder.path().join("b"));
    assert_eq!(model.document.name, Path::new("door"));
    assert!(!Scene::load(folder.path().join("b.toml")).unwrap().map().is_open(Cell::new(30, 5)));

    model.apply(Action::Scale([0.5, 1.0, 1.0]));
    model.apply(Action::Quit);
    model.save_as(&folder.path().join("c"));
    assert!(model.has_quit());
}

#[test]
fn the_search_steps_back_to_what_it_showed_and_ends_at_the_fields_cost() {
    let mut model = paused(YARD);
    model.apply(Action::Enter(Mode::AStar));
    let nodes = |model: &Model| model.lessons.search.search.nodes().collect::<Vec<_>>();
    model.apply(Action::Seek(7));
    let seventh = nodes(&model);
    assert_eq!(seventh.iter().filter(|(_, node)| node.is_closed).count(), 7);
    model.apply(Action::Forward);
    model.apply(Action::Back);
    assert_eq!(nodes(&model), seventh);

    model.apply(Action::Measure(Metric::TenFourteen));
    model.apply(Action::Estimate(throng::Heuristic::Zero));
    model.apply(Action::Seek(usize::MAX));
    let Lessons { search, wave, ends, map, .. } = &model.lessons;
    assert_eq!(search.search.route().map(|route| route.cost), wave.field.cost(ends[0]));
    assert_eq!(search.walker(map).unwrap().0, map.centre_of(ends[0]));
}

#[test]
fn the_wavefronts_crowd_gets_home_by_every_metric_and_rule() {
    let mut model = paused(YARD);
    model.apply(Action::Enter(Mode::Wavefront));
    for rule in [Directions::LowestNeighbour, Directions::Kernel] {
        for metric in Metric::ALL {
            let steps = [Action::Direct(rule), Action::Measure(metric), Action::Seek(usize::MAX)];
            steps.into_iter().for_each(|step| model.apply(step));
            assert!(model.lessons.wave.walkers.len() > 400);
            (0..20).for_each(|_| model.advance(1.0, PANE));
            assert_eq!(model.lessons.wave.walkers, [], "{metric} {rule:?}");
        }
    }
}

#[test]
fn the_way_over_sectors_passes_the_only_gap_and_clearance_finds_its_width() {
    let mut model = paused(
        "map = { size = [128, 96], walls = [[60, 0, 68, 80], [60, 85, 68, 96]] }
        crowd = [{ count = 1, area = [2, 2, 3, 3], goal = [120, 5] }]",
    );
    model.apply(Action::ToggleSectors);
    model.wait_until(|model| !model.snapshot().insight.way.is_empty());
    let insight = &model.snapshot().insight;
    let [start, portals @ .., goal] = &insight.way[..] else { panic!("no way") };
    assert_eq!([*start, *goal], [Cell::new(2, 2), Cell::new(120, 5)]);
    assert!(portals.contains(&Cell::new(63, 82)));
    assert!(portals.iter().all(|portal| insight.portals.contains(portal)));
    assert_eq!(insight.built_tiles.len(), 12);
    assert_eq!(model.map().clearance(Cell::new(63, 82)), 2.5);
}
