//! Typed grids, and the files of the Moving AI benchmarks.

use throng::{Cell, MapFormat};

use crate::{assert_refused, cells, legend, load, load_from, plain, savings};

const LEVEL: &str = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n";

#[test]
fn grids_read_as_they_were_typed() {
    for (text, expected) in [
        ("..#\n.3.\n", "..# .3."),
        ("    ..#\n\t.3.\n", "..# .3."),
        ("S.X\nx.g\n", "..# #.."),
        ("█·█\n··█\n", "#.# ..#"),
        (". . #\n. 3 .\n", "..# .3."),
        (".\t.\t#\n.\t3\t.\n", "..# .3."),
        ("First floor, west wing\n# drawn by Ana\n..#\n.3.\n", "..# .3."),
        ("#####\n#   #\n# #\n#####\n", "##### #...# #.#.. #####"),
        ("  +--+\n     |\n  +--+\n", "#### ...# ####"),
        ("# #\n# #\n", "#.# #.#"),
        ("#\n", "#"),
    ] {
        for text in savings(text) {
            assert_eq!(cells(load("a.txt", &text, &plain())), expected, "{text:?}");
        }
    }
    assert_eq!(cells(load("bare.map", "..@\n@..", &plain())), "..# #..");
}

#[test]
fn a_legend_gives_characters_a_meaning() {
    let options = legend(&[("0", 1), ("1", 0), ("~", 4), ("é", 2), (" ", 0)]);
    assert_eq!(cells(load("a.txt", "01~é\n 0", &options)), ".#42 #.##");
    assert_eq!(cells(load("a.map", LEVEL, &legend(&[("S", 5), ("W", 9)]))), "..5# ##9.");
}

#[test]
fn a_bad_grid_is_refused_at_its_fault_whatever_its_line_ends() {
    for (text, expected) in [
        ("...\n..\n", "a.txt:2:3: this row has 2 cells, but the first has 3"),
        ("██.\n █.█.\n", "a.txt:2:5: this row has 4 cells, but the first has 3"),
        ("█..\n█?.\n", "a.txt:2:2: found '?'; expected `.`"),
        ("ooo\n...\n", "a.txt:1:1: found 'o'"),
        ("...\n. .\n...\n", "a.txt:2:2: found ' '"),
        ("111\n101\n", "a.txt:2:2: found '0'; expected `.`"),
        ("type octile\nheight 2\nwidth 1\nmap\n.\n", "a.txt:5:2: the file ends after 1 of 2 rows"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            assert_refused(load("a.txt", text.replace('\n', end), &plain()), expected);
        }
    }
}

#[test]
fn a_moving_ai_map_reads_the_same_however_it_was_saved() {
    let reordered = "width\t4\nheight  2\nmap\n.GS@\nOTW.\n".into();
    for text in [LEVEL.into(), LEVEL.to_uppercase(), LEVEL.to_lowercase(), reordered] {
        for text in savings(&text) {
            assert_eq!(cells(load("a.map", &text, &plain())), "...# ###.", "{text:?}");
        }
    }
}

fn queries(text: &str) -> Result<throng::MapFile, String> {
    load_from(&[("in/a.scen", text.as_bytes()), ("in/my level.map", LEVEL.as_bytes())], &plain())
}

#[test]
fn queries_stand_for_the_map_beside_them() {
    let rows =
        "version 1\n0\tmaps/dao/my level.map\t4\t2\t0\t0\t2\t0\t2.5\n1\tx\t4\t2\t0\t0\t3\t1\t0\n";
    let semicolons = rows.replace('\t', ";").replace("2.5", "2,5").replace("n 1", "n 1;;;;;;;;");
    let others = [rows.replace('\t', " "), rows.replace('\t', ", "), rows.replace('/', "\\")];
    for text in others.iter().chain([&semicolons]).flat_map(|text| savings(text)) {
        let file = queries(&text).unwrap();
        assert_eq!((file.format, file.map.width()), (MapFormat::Queries, 4));
        let read: Vec<_> = file.queries.iter().map(|query| (query.to, query.length)).collect();
        assert_eq!(read, [(Cell::new(2, 0), Some(2.5)), (Cell::new(3, 1), None)], "{text:?}");
    }
    assert_refused(
        queries("0 b.map 4 2 0 0 1 0 1"),
        "a.scen:1:3: cannot read the queries' map: in/b",
    );
    assert_refused(
        queries("0 my level.map 4 2 0 0 1 0 nan"),
        "1:28: expected a length, found `nan`",
    );
}
