//! The program, as a script sees it.

#![cfg(feature = "cli")]

mod routes;
mod studies;

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A folder with some files in it, in which the program runs.
struct Desk(TempDir);

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).env_remove("DISPLAY");
        command
    }

    fn throng(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    fn json(&self, arguments: &str) -> Value {
        let output = self.throng(&format!("{arguments} --json"));
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn refusal(&self, arguments: &str) -> String {
        let output = self.throng(arguments);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{arguments}");
        String::from_utf8(output.stderr).unwrap()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }
}

const LEVEL: &str = "type octile\nheight 3\nwidth 6\nmap\n..@...\n..T...\n......\n";
const TWO_CROWDS: &str = "
[map]
file = 'level.map'
cell_size = 2

[[crowd]]
count = 3
area = [0, 0, 4, 4]
goal = [11, 1]
on_arrival = 'leave'

[[crowd]]
count = 2
area = [8, 0, 12, 4]
goal = [0, 0, 2, 2]
";

#[test]
fn run_reports_a_whole_run_as_json() {
    let desk = Desk::with(&[("a/scene.toml", TWO_CROWDS), ("a/level.map", LEVEL)]);
    let report = desk.json("run a/scene.toml");
    assert_eq!((&report["units"], &report["arrived"]), (&5.into(), &5.into()));
    assert_eq!(report["seconds"].as_f64(), report["ticks"].as_f64().map(|ticks| ticks / 20.0));
    assert!(report["unit_ticks_per_second"].as_f64().unwrap() > 0.0);
    let [mean, p99, max] =
        ["mean", "p99", "max"].map(|key| report["tick_ms"][key].as_f64().unwrap());
    assert!(0.0 < mean && mean <= max && p99 <= max);

    assert_eq!(desk.json("run a/scene.toml --threads 7")["state_hash"], report["state_hash"]);
    assert_ne!(desk.json("run a/scene.toml --seed 1")["state_hash"], report["state_hash"]);
    assert_eq!(desk.json("run a/scene.toml --seconds 1.5")["ticks"], 30);
    assert_eq!(desk.json("run a/scene.toml --seconds 0")["ticks"], 0);
}

#[test]
fn run_takes_a_built_in_scene_or_a_bare_map_and_prints_a_summary() {
    let desk = Desk::with(&[("level.map", LEVEL)]);
    assert_eq!(desk.json("run city --seconds 0.1")["units"], 20_000);
    let summary = String::from_utf8(desk.throng("run level.map").stdout).unwrap();
    assert!(summary.starts_with("4 of 4 units arrived in "), "{summary}");
}

#[test]
fn run_ends_when_the_goal_cannot_be_reached() {
    let scene =
        "[map]\nrows = '...#...'\n[[crowd]]\ncount = 2\narea = [0, 0, 3, 1]\ngoal = [6, 0.5]";
    let report = Desk::with(&[("s.toml", scene)]).json("run s.toml");
    assert_eq!((&report["arrived"], &report["stranded"]), (&0.into(), &2.into()));
}

#[test]
fn a_trajectory_has_a_header_and_a_row_for_each_unit_in_each_frame() {
    let desk = Desk::with(&[("scene.toml", TWO_CROWDS), ("level.map", LEVEL)]);
    desk.json("run scene.toml --seconds 1 --trajectory t.txt --every 4");
    let text = String::from_utf8(desk.read("t.txt")).unwrap();
    let lines: Vec<&str> = text.lines().collect();
    assert_eq!(lines[..2], ["# framerate: 5", "# id frame x/m y/m"]);
    assert_eq!(lines.len(), 2 + 6 * 5);
    for (number, line) in lines[2..].iter().enumerate() {
        let row: Vec<f32> = line.split(' ').map(|word| word.parse().unwrap()).collect();
        assert_eq!(row[..2], [(number % 5) as f32, (number / 5) as f32]);
        assert_eq!(row[2] < 6.0, number % 5 < 3, "ids follow the order of the crowds");
    }
}

#[test]
fn bad_scenes_are_refused_with_file_place_and_cause() {
    let crowd = "[map]\nsize = [10, 10]\n[[crowd]]\n";
    for (scene, expected) in [
        ("[map]\nfile = 'nowhere.map'".into(), "s.toml:2:8: nowhere.map: No such file"),
        (
            "[map]\nrows = '''\n ...\n\n ..\n ...\n'''".into(),
            "s.toml:5:4: this row has 2 cells, but the first has 3",
        ),
        ("[map]\r\nrows = \"\"\"\r\n..\r\n.x\"\"\"".into(), "s.toml:4:2: found 'x'; expected `.`"),
        ("[map]\nsize = [10, 10]\nspeed = 3".into(), "s.toml:3:1: unknown field `speed`"),
        (
            "[map]\nsize = [99999, 0]".into(),
            "s.toml:2:8: a map is 1 to 16384 cells a side, not 99999×0",
        ),
        ("[map]\nsize = [9, 9]\ncell_size = nan".into(), "s.toml:3:13: the cell size must be"),
        ("[map]\nsize = [9, 9]\nrows = '..'".into(), "s.toml:1:1: a map needs exactly one of"),
        ("seed = 1".into(), "s.toml:1:1: missing field `map`"),
        (
            format!("{crowd}count = 1\nradius = nan"),
            "s.toml:5:10: the radius must be a number from 0.01 to 32, not NaN",
        ),
        (
            format!("{crowd}count = 1\ngoal = [1, nan]"),
            "s.toml:5:8: a coordinate must be a finite number",
        ),
        (format!("{crowd}count = 1\ngoal = [1, 2, 3]"), "s.toml:5:8: expected [x, y] or"),
        (format!("{crowd}count = 1\ngoal = [1, 20]"), "s.toml:5:8: [1, 20] is not on the map"),
        (format!("{crowd}count = -1"), "s.toml:4:9: invalid value"),
        (
            format!("{crowd}count = 500\narea = [0, 0, 4, 4]"),
            "s.toml:4:9: 500 units of radius 0.2 do not fit: their area holds",
        ),
        (
            format!("{crowd}count = 16000001"),
            "s.toml:4:9: a simulation holds at most 16000000 units",
        ),
    ] {
        let message = Desk::with(&[("s.toml", &scene)]).refusal("run s.toml");
        assert!(message.starts_with(&format!("error: {expected}")), "{message}");
    }
    assert!(
        Desk::with(&[]).refusal("run cty").contains("cty: no such file or built-in scene (city, ")
    );
}

#[test]
fn bad_maps_are_refused_with_file_place_and_cause() {
    for (map, expected) in [
        (
            LEVEL.replace("..T...", "..T.."),
            "l.map:6:6: this row has 5 cells, but the header gives 6",
        ),
        (LEVEL.replace('T', "é"), "l.map:6:3: found 'é'"),
        (LEVEL.replace("height 3", "height 4"), "l.map:7:7: the file ends after 3 of 4 rows"),
        (
            LEVEL.replace("height 3", "height 2"),
            "l.map:7:1: the header gives 2 rows, but more follow",
        ),
        (LEVEL.replace("width 6", "width six"), "l.map:3:7: expected a whole number after `width`"),
        (
            LEVEL.replace("width 6", "width 4000000000"),
            "l.map:4:1: a map is 1 to 16384 cells a side",
        ),
        (String::new(), "l.map: the file ends before the line `map`"),
    ] {
        let message = Desk::with(&[("l.map", &map)]).refusal("run l.map");
        assert!(message.starts_with(&format!("error: {expected}")), "{message}");
    }
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let hash = |scene: &str, map: &str| {
        Desk::with(&[("S.TOML", scene), ("level.map", map)]).json("run S.TOML --seconds 3")["state_hash"].clone()
    };
    let expected = hash(TWO_CROWDS, LEVEL);
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', " \r\n\r\n"));
    assert_eq!(hash(&windows(TWO_CROWDS), &windows(LEVEL)), expected);
    assert_eq!(hash(TWO_CROWDS, LEVEL.to_uppercase().replace(' ', "\t").trim_end()), expected);
    assert_eq!(hash(TWO_CROWDS, &LEVEL.to_lowercase()), expected);
}

#[test]
fn a_refused_command_leaves_an_old_output_whole() {
    let desk = Desk::with(&[("level.map", LEVEL), ("old.npy", "precious")]);
    assert!(
        desk.refusal("field level.map --goal 2,0 --out old.npy").contains("the goal 2,0 is a wall")
    );
    assert!(desk.refusal("field level.map --goal -1,0 --out old.npy").contains("off the map"));
    assert!(desk.refusal("field level.map --goal 0,0 --out old.jpg").contains(".npy or .png"));
    assert!(
        desk.refusal("run level.map --trajectory no/where.txt")
            .contains("cannot write no/where.txt")
    );
    assert_eq!(desk.read("old.npy"), b"precious");
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_viewer_points_to_run() {
    let output = Desk::with(&[]).throng("view door");
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(message.contains("`throng run door`") && message.lines().count() == 1, "{message}");
}
