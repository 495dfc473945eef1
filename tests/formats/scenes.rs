//! Map files in scenes, and what `throng check` says of both.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;
use throng::{Edits, Reach, Rect, Scene};

use crate::tmx::{layer, map, objects, property};
use crate::{drawn, plans, savings};

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

/// Loads the first of `files`.
fn scene(files: &[(&str, &str)]) -> Result<Scene, String> {
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    Scene::load(folder_with(&files).path().join(files[0].0)).map_err(|error| error.to_string())
}

fn check(folder: &TempDir, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
    let output = command.arg("check").args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|it| it.strip_prefix(language)).collect()
}

#[test]
fn the_examples_of_the_manual_load() {
    let page = include_str!("../../docs/maps.md");
    let props = format!("<group name='Props'>{}</group>", layer("Fences", "00000 00001"));
    let places = "<object name='Market' width='16' height='16'/><object type='exit' x='36' y='4'/>";
    let layers = [
        layer("Ground", "11111 11011"),
        layer("Water", "00010 00000"),
        layer("Buildings", "00000 00010"),
    ];
    let town = map([5, 2], &(layers.concat() + &props + &objects("places", places)));
    let folder = folder_with(&[
        ("grid.txt", blocks(page, "text")[0].as_bytes()),
        ("maze.txt", b"01~"),
        ("costs.csv", b",-1,mud"),
        ("plan.png", &plans::grey(10, &[255, 255, 255, 255, 255, 0, 255, 255, 255, 255])),
        ("town.tmx", town.as_bytes()),
    ]);
    let grid = Scene::load(folder.path().join("grid.txt")).unwrap();
    assert_eq!(drawn(grid.map()), "########## #...#.33.# #.....33.. ##########");

    let expected = [".#6", ".#4", ".#", "............9999...."];
    assert_eq!(blocks(page, "toml").len(), expected.len());
    for (example, first_row) in blocks(page, "toml").into_iter().zip(expected) {
        fs::write(folder.path().join("a.toml"), example).unwrap();
        let scene = Scene::load(folder.path().join("a.toml")).unwrap();
        assert_eq!(drawn(scene.map()).split(' ').next(), Some(first_row), "{example}");
        let crowds = scene.survey().unwrap().crowds;
        assert!(crowds.iter().all(|crowd| crowd.goals[0].reach == Reach::All));
    }
}

#[test]
fn a_scene_reads_the_same_however_it_was_saved() {
    let text = "[map]\nfile = \"rez de chaussée.CSV\"\ncell_size = 2.0\n\
                [[crowd]]\ncount = 3\ngoal = [5.0, 1.0]\nspeed = 1.0\n";
    let start = |name: &str, text: &str| {
        let scene = scene(&[(name, text), ("rez de chaussée.CSV", "1;1;1\n1;0;2")]).unwrap();
        scene.simulation().unwrap().units().map(|unit| unit.position).collect::<Vec<_>>()
    };
    let expected = start("a.toml", text);
    for text in savings(&text.replace(".0", "")) {
        assert_eq!(start("ma scène.TOML", &text), expected, "{text:?}");
    }
}

#[test]
fn a_scene_error_shows_the_line_and_what_was_expected() {
    assert_eq!(
        Scene::parse("[map]\r\nsize = [3, 3]\r\n[[crowd]]\r\ncount = 'é'\r\n")
            .unwrap_err()
            .to_string(),
        "line 4, column 9: invalid type: string \"é\", expected a whole number, 0 or more\n    \
         count = 'é'\n            ^"
    );
    for (text, expected) in [
        (
            "[map]\nsize = [3, 3]\ncell_size = '1'",
            "3:13: invalid type: string \"1\", expected a number",
        ),
        (
            "[map]\nsize = [3, 3]\n[crowd]\ncount = 1",
            "write [[crowd]] and [[event]] with two brackets",
        ),
        ("map = 'a.map'", "1:7: invalid type: string \"a.map\", expected a table of keys"),
        ("[map]\nfile = \"maps\\level.map\"", "in a path, write / for each \\"),
        ("[map]\nfile = \"C:\\Users\\a.map\"", "in a path, write / for each \\"),
        ("[map]\nrows = '.'\nlegend = { a = 0.5 }", "3:16: expected a whole cost from 1 to 255"),
        ("[map]\nrows = '.'\nwall_layers = 'a'", "3:15: this says how to read a `file`"),
        ("[map]\nfile = 'a.txt'\nwall_layers = 3", "3:15: expected a layer's name"),
        ("[map]\nfile = 'a.txt'\ncells_per_tile = 2", "`cells_per_tile` applies to a Tiled map"),
        ("[map]\nlegend = { 'é' = 2 }\nrows = '''\n...\néé?'''", "5:3: found '?'"),
        ("[map]\nrows = \"..\\r..\\r.\"", "2:8: this row has 1 cells"),
    ] {
        let message = scene(&[("a.toml", text), ("a.txt", "..")]).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_short_file_cannot_multiply_into_endless_orders() {
    let crowds = "[[crowd]]\ncount = 0\n".repeat(1001);
    let events = "[[event]]\nat = 0\nstop = true\n".repeat(1001);
    let error = Scene::parse(&format!("map.size = [1, 1]\n{crowds}{events}")).unwrap_err();
    assert!(error.cause().contains("up to 1000000 orders and places"), "{error}");
    let message = scene(&[("a.tmx", &level(&"<object type='spawn'/>".repeat(2001)))]).unwrap_err();
    assert!(message.contains("up to 2000 spawn areas and goals"), "{message}");
}

fn level(places: &str) -> String {
    map([8, 3], &(layer("walls", "00010000 00010000 00000000") + &objects("places", places)))
}

#[test]
fn a_bare_tiled_map_is_a_scene_of_its_spawn_areas_and_goals() {
    let places = format!(
        "<object type='spawn' name='West' width='32' height='16'/>\
         <object name='start' x='4' y='20'>{}<point/></object>\
         <object type='exit' x='56' y='-8' width='99' height='24'/>\
         <object type='spawn' x='-90' y='0'/>",
        property("count", "int", "3")
    );
    let scene = scene(&[("a.tmx", &level(&places))]).unwrap();
    let survey = scene.survey().unwrap();
    let crowds: Vec<_> = survey.crowds.iter().map(|crowd| (&*crowd.name, crowd.count)).collect();
    assert_eq!(crowds, [("West", 6), ("start", 3)]);
    assert_eq!(survey.crowds[0].goals[0].areas, [Rect::new(7.0, 0.0, 8.0, 2.0)]);
    assert!(survey.notes.iter().any(|note| note.contains("off the map")));

    let mut study = scene.study().unwrap();
    (0..600).for_each(|_| study.step());
    assert_eq!((study.to_come(), study.simulation().units().count()), (0, 0));
}

#[test]
fn the_crowds_of_a_tiled_map_are_saved_and_load_again_the_same() {
    let level = level(&format!(
        "<object type='spawn' name='West' width='32' height='16'/>\
         <object type='spawn' x='4' y='20'>{}<point/></object>\
         <object type='exit' x='56' width='8' height='16'/>",
        property("count", "int", "3")
    ));
    let scaled = b"[map]\nfile = 'a.tmx'\ncell_size = 0.7";
    let folder = folder_with(&[("a.tmx", level.as_bytes()), ("a.toml", scaled)]);
    let elsewhere = tempfile::tempdir().unwrap();
    let played = |scene: &Scene| {
        let mut study = scene.study().unwrap();
        (0..40).for_each(|_| study.step());
        (study.units(), study.to_come(), study.simulation().state_hash())
    };
    for (name, saved_in) in [("a.tmx", &folder), ("a.tmx", &elsewhere), ("a.toml", &elsewhere)] {
        let scene = Scene::load(folder.path().join(name)).unwrap();
        let path = saved_in.path().join("saved.toml");
        fs::write(&path, scene.edited(&Edits::default(), Some(&path)).unwrap().text()).unwrap();
        let saved = Scene::load(&path).unwrap();
        assert_eq!(saved.crowd_names().collect::<Vec<_>>(), ["West", "crowd 1"]);
        assert_eq!(saved.crowds().collect::<Vec<_>>(), scene.crowds().collect::<Vec<_>>());
        assert_eq!(played(&saved), played(&scene), "{}", saved.text());
    }
}

#[test]
fn objects_are_places_in_a_scenes_units() {
    let level = level(
        "<object name='Hall' type='spawn' width='16' height='8'/>\
         <object type='goal' x='40' y='8'/><object type='goal' x='48' y='8'/>",
    );
    let crowd = |rest: &str| {
        let text = format!("[map]\nfile = 'a.tmx'\ncells_per_tile = 2\ncell_size = 1.5\n{rest}");
        scene(&[("a.toml", &text), ("a.tmx", &level)])
            .map(|it| it.survey().unwrap().crowds.remove(0))
    };
    for (rest, count) in [("", 18), ("[[crowd]]\ncount = 2\narea = 'hall'\ngoal = 'goals'", 2)] {
        let crowd = crowd(rest).unwrap();
        assert_eq!((crowd.count, crowd.area), (count, Some(Rect::new(0.0, 0.0, 6.0, 3.0))));
        assert_eq!(crowd.goals[0].areas[1], Rect::new(18.0, 3.0, 18.0, 3.0));
    }
    let message = crowd("[[crowd]]\ncount = 2\ngoal = 'exit'").unwrap_err();
    assert!(message.contains("no place is named `exit`; the scene has `Hall`"), "{message}");
}

#[test]
fn check_says_what_the_manual_shows() {
    let text = "map.file = 'a.txt'\n[[crowd]]\ncount = 2\narea = [0, 0, 3, 2]\ngoal = [6, 1]";
    let folder = folder_with(&[("a.toml", text.as_bytes()), ("a.txt", b"...#...\n...#...")]);
    let said = format!("\n{}", check(&folder, &["a.toml"]));
    assert!(blocks(include_str!("../../docs/command-line.md"), "text").contains(&&*said), "{said}");
}

#[test]
fn check_judges_each_goal_for_the_ground_and_size_of_its_crowd() {
    let text = "
        map.rows = '''
        ....#....#.
        .........#.
        ....#....#.
        ....#....#5'''
        [[crowd]]
        count = 1
        area = [0, 0, 4, 4]
        via = [[7, 2], [4.5, 3.5]]
        goal = [[10.5, 1], [6, 1]]
        [[crowd]]
        count = 1
        radius = 0.8
        area = [0, 0, 4, 4]
        goal = [7, 2]
        [[crowd]]
        count = 4
        [[event]]
        at = 9
        crowd = 2
        goal = [1, 1]";
    let queries = "version 1\n0 a.map 3 1 0 0 2 0 0\n0 a.map 3 1 0 0 0 0 0";
    let folder = folder_with(&[
        ("a.toml", text.as_bytes()),
        ("a.scen", queries.as_bytes()),
        ("a.map", b"type octile\nheight 1\nwidth 3\nmap\n.@."),
    ]);
    let report = |name| serde_json::from_str::<Value>(&check(&folder, &[name, "--json"])).unwrap();
    let pick = |report: &Value, keys: &str| {
        keys.split(' ').map(|key| report[key].clone()).collect::<Value>()
    };
    let scene = report("a.toml");
    let keys =
        "width height open_cells regions largest_region highest_cost units unreachable_goals";
    assert_eq!(pick(&scene, keys), json!([11, 4, 37, 2, 33, 5, 6, 2]));
    let goals =
        scene["crowds"].as_array().unwrap().iter().flat_map(|it| it["goals"].as_array().unwrap());
    assert_eq!(
        goals.map(|goal| pick(goal, "reach in_wall")).collect::<Value>(),
        json!([["all", false], ["all", true], ["all", false], ["none", false], ["part", false]])
    );
    assert_eq!(pick(&report("a.scen"), "queries queries_without_route regions"), json!([2, 1, 2]));
}
