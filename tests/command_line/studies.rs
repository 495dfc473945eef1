//! What `run` and `validate` report and draw, and how they end.

use std::io::Read;
use std::process::Stdio;
use std::time::Duration;

use super::Desk;

const CORRIDOR: &str = "
map.size = [12, 3]
lines.'A & <B>' = [6, 0, 6, 3]
areas.middle = [4, 0, 8, 3]

[[crowd]]
name = '</text>'
count = 20
rate = 2
area = [0, 0, 1, 3]
goal = [11, 0, 12, 3]
on_arrival = 'leave'
";
const ENDLESS: &str = "
map.size = [9, 9]
crowd = [{ count = 1000000, rate = 1, area = [0, 0, 1, 9], goal = [8, 0, 9, 9], on_arrival = 'leave' }]
";

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

#[test]
fn run_reports_the_time_to_empty_and_the_flow_over_each_line() {
    let desk = Desk::with(&[("s.toml", CORRIDOR)]);
    let report = desk.json("run s.toml");
    assert_eq!((&report["ended"], &report["arrived"]), (&"finished".into(), &20.into()));
    assert_eq!(report["time_to_empty"], report["seconds"]);
    let line = &report["lines"][0];
    assert_eq!((&line["count"], &line["forward"]), (&20.into(), &20.into()));
    assert!((line["flow"].as_f64().unwrap() - 2.0).abs() < 0.2, "{line}");
    assert!((line["flow_per_metre"].as_f64().unwrap() - 0.67).abs() < 0.07, "{line}");
    assert!((report["areas"][0]["speed"].as_f64().unwrap() - 1.34).abs() < 0.15);

    let early = desk.json("run s.toml --seconds 2");
    assert_eq!((&early["ended"], &early["to_come"]), (&"time_up".into(), &15.into()));
    assert!(early["time_to_empty"].is_null() && early["lines"][0]["flow"].is_null());
    let summary = text(desk.throng("run s.toml").stdout);
    assert!(
        summary.contains("\nA & <B>     20 ") && summary.contains("Time to empty"),
        "{summary}"
    );
}

#[test]
fn run_ends_in_gridlock_and_says_who_is_blocked() {
    let scene = "map = { size = [12, 1], cell_size = 0.5 }
        crowd = [{ count = 1, area = [3, 0.25], hold = true },
                 { count = 1, area = [0.5, 0.25], goal = [5.5, 0.25] }]";
    let desk = Desk::with(&[("s.toml", scene)]);
    let report = desk.json("run s.toml");
    assert_eq!((&report["ended"], &report["blocked"]), (&"gridlock".into(), &1.into()));
    assert!(text(desk.throng("run s.toml").stdout).contains("were blocked.\n  1 blocked\n"));
}

#[test]
fn repeated_runs_equal_single_ones_and_report_their_spread() {
    let desk = Desk::with(&[("s.toml", CORRIDOR)]);
    let report = desk.json("run s.toml --runs 3 --seed 5 --threads 2");
    let single = [5, 6, 7].map(|seed| desk.json(&format!("run s.toml --seed {seed}")));
    for (run, single) in report["runs"].as_array().unwrap().iter().zip(&single) {
        assert_eq!((&run["seed"], &run["lines"]), (&single["seed"], &single["lines"]));
    }
    assert_eq!(report["ticks"], single[0]["ticks"]);
    let times = single.map(|run| run["time_to_empty"].as_f64().unwrap());
    let mean = times.iter().sum::<f64>() / 3.0;
    let sd = (times.iter().map(|time| (time - mean).powi(2)).sum::<f64>() / 2.0).sqrt();
    let spread = |key: &str| report["spread"]["time_to_empty"][key].as_f64().unwrap();
    assert!(sd > 0.0 && (spread("mean") - mean).abs() < 1e-9 && (spread("sd") - sd).abs() < 1e-9);
    assert!(text(desk.throng("run s.toml --runs 2").stdout).starts_with("2 runs of 20 units"));
}

#[test]
fn a_trajectory_never_gives_two_units_one_id() {
    let desk = Desk::with(&[("s.toml", &CORRIDOR.replace("rate = 2", "rate = 0.1"))]);
    desk.json("run s.toml --trajectory t.txt --every 20");
    let rows = text(desk.read("t.txt"));
    let mut ids: Vec<&str> =
        rows.lines().skip(2).map(|row| row.split(' ').next().unwrap()).collect();
    ids.dedup();
    assert_eq!(ids, (0..20).map(|id| id.to_string()).collect::<Vec<_>>());
}

#[test]
fn pictures_have_scales_and_keep_names_as_text() {
    let desk = Desk::with(&[("s.toml", CORRIDOR), ("bare.toml", "map.size = [1, 97]")]);
    let outputs = "--heat-map h.svg --tracks t.svg --chart c.svg";
    desk.json(&format!("run s.toml {outputs}"));
    for (name, words) in [
        ("h.svg", [">units/m²<", ">metres<", ">A &amp; &lt;B&gt;<"]),
        ("t.svg", [">&lt;/text&gt;<", ">middle<", "data:image/png"]),
        ("c.svg", [">A &amp; &lt;B&gt;: 20<", ">arrived: 20<", ">seconds<"]),
    ] {
        assert!(words.iter().all(|word| text(desk.read(name)).contains(word)), "{name}");
    }
    desk.json(&format!("run bare.toml {outputs}"));
    assert!(["h.svg", "t.svg", "c.svg"].iter().all(|name| !text(desk.read(name)).contains("NaN ")));
    assert!(desk.refusal("run s.toml --chart c.jpg").contains("must end in .svg"));
    for twice in [
        "--chart c.svg --tracks c.svg",
        "--save a --trajectory ./a",
        "--save a.png --picture a.png",
    ] {
        assert!(
            desk.refusal(&format!("run s.toml {twice}")).contains("for two outputs"),
            "{twice}"
        );
    }
}

#[test]
#[cfg(unix)]
fn ctrl_c_ends_a_run_with_its_summary_and_spares_old_files() {
    let desk = Desk::with(&[("s.toml", ENDLESS), ("old.txt", "precious")]);
    let mut command = desk.command("run s.toml --trajectory old.txt --chart new.svg --json");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The drafts of its outputs show that it is ready.
    let mut waits = 0..2000;
    while std::fs::read_dir(&desk.0).unwrap().count() < 4 && waits.next().is_some() {
        std::thread::sleep(Duration::from_millis(5));
    }
    let interrupt = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());

    let output = child.wait_with_output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["ended"]), (Some(130), &"interrupted".into()));
    assert_eq!(desk.read("old.txt"), b"precious");
    assert!(text(output.stderr).contains("old.partial-1.txt"));
    assert!(desk.read("old.partial-1.txt").starts_with(b"# framerate: 20\n"));
    assert!(desk.read("new.svg").ends_with(b"</svg>\n"));
    assert_eq!(std::fs::read_dir(&desk.0).unwrap().count(), 4);
}

#[test]
#[cfg(unix)]
fn a_closed_pipe_ends_a_run_quietly() {
    let desk = Desk::with(&[("s.toml", ENDLESS)]);
    let mut command = desk.command("run s.toml --trajectory /dev/stdout");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), text(output.stderr)), (Some(0), String::new()));
}

#[test]
fn validate_prints_our_figures_beside_the_published_ones() {
    let desk = Desk::with(&[]);
    let report = desk.json("validate rimea-1 rimea-6 --runs 2");
    assert_eq!((&report["agrees"], &report["cases"][1]["name"]), (&true.into(), &"rimea-6".into()));
    let figure = &report["cases"][0]["figures"][0];
    assert_eq!((&figure["published"], &figure["ours"]["runs"]), (&"26 to 34".into(), &2.into()));
    assert!(text(desk.throng("validate rimea-1").stdout).contains("26 to 34  26.00 to 34.00"));
    assert!(desk.refusal("validate rimea-2").contains("rimea-15"));
}

#[test]
fn a_run_that_is_saved_and_resumed_equals_the_unbroken_one() {
    let desk = Desk::with(&[("bad.save", "THRONG")]);
    let unbroken = desk.json("run station --seed 3 --seconds 40");
    desk.json("run station --seed 3 --seconds 15 --save a.save");
    let pictures = "--heat-map h.svg --picture p.gif --pixels 64 --time-lapse 50";
    desk.json(&format!("run station --seconds 30 --resume a.save --save a.save {pictures}"));
    assert!(text(desk.read("h.svg")).contains("between 15 and 30 s"));
    // At 15, 19, 23 and 27 s.
    let film = desk.read("p.gif");
    assert_eq!(gif::Decoder::new(&film[..]).unwrap().into_iter().count(), 4);
    let resumed = desk.json("run station --seconds 40 --resume a.save");
    for key in ["state_hash", "seed", "ticks", "arrived", "lines", "areas"] {
        assert_eq!(resumed[key], unbroken[key], "{key}");
    }
    assert!(
        desk.refusal("run door --resume a.save")
            .contains("a.save: the snapshot was not saved from this scene")
    );
    assert!(
        desk.refusal("run station --resume bad.save --save bad.save")
            .contains("not a throng snapshot")
    );
    assert_eq!(std::fs::read_to_string(desk.0.path().join("bad.save")).unwrap(), "THRONG");
}
