//! The commands `field`, `path` and `compare`.

use std::fs;

use super::{Desk, LEVEL};

#[test]
fn field_writes_costs_for_numpy_and_a_picture() {
    let desk = Desk::with(&[("level.map", LEVEL)]);
    assert_eq!(
        desk.json("field level.map --goal 0,0 --metric four-way --out f.npy")["reached"],
        16
    );
    let file = desk.read("f.npy");
    let (header, data) = file.split_at(10 + usize::from(u16::from_le_bytes([file[8], file[9]])));
    assert!(header.starts_with(b"\x93NUMPY\x01\x00"));
    assert!(
        header[10..].starts_with(b"{'descr': '<f4', 'fortran_order': False, 'shape': (3, 6), }")
    );
    assert!(header.ends_with(b" \n") && header.len().is_multiple_of(64));
    let costs: Vec<f32> =
        data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    assert_eq!((costs.len(), &costs[..6]), (18, &[0.0, 1.0, f32::INFINITY, 7.0, 8.0, 9.0][..]));

    desk.json("field level.map --goal 0,0 --goal 5,0 --out f.png");
    let reader = png::Decoder::new(std::io::Cursor::new(desk.read("f.png"))).read_info().unwrap();
    assert_eq!(reader.info().size(), (6 * 48, 3 * 48));
}

const TWO_ROOMS: &str = "type octile\nheight 3\nwidth 7\nmap\n..@..@.\n..@..@.\n.....@.\n";

#[test]
fn path_answers_one_query_or_a_file_of_them() {
    let rows = "\u{feff}Version 1.0\r\n\r\n0\tmy maps/a.map\t7\t3\t1\t0\t3\t0\t6\r\n0 a.map 7 3 0 0 6 0 0 \r1 a.map 7 3 0 0 1 1 1.41";
    let desk = Desk::with(&[("a.map", TWO_ROOMS), ("a.scen", rows)]);
    for method in ["auto", "sectors", "astar", "astar --heuristic none --seed 3"] {
        let report = desk.json(&format!("path a.map --queries a.scen --method {method}"));
        assert_eq!(report["lengths"].to_string(), "[6.0,null,1.4142132]");
        assert!(report["prepare_ms"].is_f64() && report["search_ms"].is_f64());
    }
    let report = desk.json("path a.map --from 1,0 --to 6,0 --nearest --out route.png");
    assert_eq!(report["corners"].to_string(), "[[1,0],[1,2],[3,2],[4,1],[4,0]]");
    assert!(fs::read(desk.0.path().join("route.png")).unwrap().starts_with(b"\x89PNG"));
    let said = |arguments| String::from_utf8(desk.throng(arguments).stdout).unwrap();
    assert!(
        said("path a.map --from 0,0 --to 2,0")
            .starts_with("There is no route from 0,0 to 2,0: 2,0 is a wall.")
    );
    assert!(
        said("path a.map --queries a.scen").starts_with("2 of 3 queries have a route, and 3 agree")
    );
}

#[test]
fn bad_queries_are_refused_with_file_place_and_cause() {
    for (row, expected) in [
        ("", "a.scen: the file holds no queries"),
        ("0 a.map 7 3 1 0 3 0", "a.scen:2:1: expected 9 columns"),
        (
            "0 a.map 8 3 1 0 3 0 6",
            "a.scen:2:9: this query is for a map of 8×3 cells, but the map has 7×3",
        ),
        ("0 a.map 7 3 1 0 3 3 6", "a.scen:2:17: the cell 3,3 is off the map"),
        ("0 a.map 7 3 1 x 3 0 6", "a.scen:2:15: expected a whole number, found `x`"),
    ] {
        let desk = Desk::with(&[("a.map", TWO_ROOMS), ("a.scen", &format!("version 1\n{row}"))]);
        let refusal = desk.refusal("path a.map --queries a.scen");
        assert!(refusal.contains(expected), "{refusal}");
    }
    let desk = Desk::with(&[("a.map", TWO_ROOMS)]);
    assert!(
        desk.refusal("path a.map --from 0,0 --to 7,0")
            .contains("a.map: the cell 7,0 is off the map")
    );
    assert!(
        desk.refusal("path a.map --from 0,0 --to 1,0 --weight 2").contains("need --method astar")
    );
}

#[test]
fn compare_reports_each_method_and_count_and_marks_what_it_extrapolates() {
    let desk = Desk::with(&[
        ("idle.toml", "[map]\nsize = [9, 9]"),
        ("one.toml", "[map]\nsize = [1, 1]\n[[crowd]]\ncount = 1\ngoal = [1, 1]"),
    ]);
    let report = desk.json("compare maze --seconds 0.3 --out chart.svg");
    for case in ["one_goal", "own_goals"] {
        let rows = report[case]["rows"].as_array().unwrap();
        assert_eq!(rows.len(), 18);
        // One unit: all three methods find equally long routes, and nothing is extrapolated.
        assert!(rows[..3].iter().all(
            |row| row["mean_length"] == rows[0]["mean_length"] && row["extrapolated"] == false
        ));
        assert_eq!(
            (&rows[15]["units"], &rows[15]["extrapolated"]),
            (&100_000.into(), &true.into())
        );
        assert!(rows[0]["ticks_per_second"].is_f64() && rows[15]["ticks_per_second"].is_null());
    }
    assert!(report["one_goal"]["field_wins_from"]["astar"].is_u64());
    assert_eq!(
        fs::read_to_string(desk.0.path().join("chart.svg")).unwrap().matches("<circle").count(),
        36
    );
    assert!(desk.throng("compare one.toml --seconds 0").status.success());
    assert!(desk.refusal("compare idle.toml").contains("idle.toml: no crowd has a goal"));
}
