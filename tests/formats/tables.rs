//! Tables of costs.

use crate::{assert_refused, cells, legend, load, plain, savings};

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for text in [
        "1,0,3\n9,1,1\n",
        "1;0;3\n9;1;1\n",
        "1\t0\t3\n9\t1\t1\n",
        " 1  0  3\n 9  1  1\n",
        "1, 0, 3\n9, 1, 1\n",
        "\"1\",\"0\",\"3\"\n\"9\",\"1\",\"1\"\n",
        "1,#,3,,\n,,,,\n9,1,1,,\n,,,,\n",
        ",,,,\n,,1,X,3\n,,9,.,1\n",
        "\t1\tWall\t3\n\t9\t1\t1\n",
        "1,0;0,0;3,00\n9;1;1\n",
        "\"1,0\",inf,3.0\n9,1,1\n",
        "1.000e+00 0.000e+00 3.000e+00\n9.000e+00 1.000e+00 1.000e+00\n",
        "# saved by a script\n1 0 3\n9 1 1\n",
        "sep=|\n1|0|3\n9|1|1\n",
        "\"Costs, ground floor\";;\n;;\n1;0;3\n9;1;1\n",
        "A,B,C\n1,0,3\n9,1,1\n",
        "A,B,C\n,(m),(m)\n1,0,3\n9,1,1\n",
        ",A,B,C\nnorth,1,0,3\nsouth,9,1,1\n",
        ",0,1,2\n0,1,0,3\n1,9,1,1\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1,0,3\n\"2\",9,1,1\n",
        "row,c0,c1,c2\n0,1,0,3\n1,9,1,1\n",
    ] {
        for (text, name) in savings(text).iter().flat_map(|text| [(text, "a.csv"), (text, "a.txt")])
        {
            assert_eq!(cells(load(name, text, &plain())), ".#3 9..", "{name}: {text:?}");
        }
    }
    assert_eq!(load("a.csv", "12\n255\n", &plain()).unwrap().map.costs(), [12, 255]);
}

#[test]
fn a_legend_gives_values_a_meaning() {
    let options = legend(&[("", 1), ("-1", 0), ("mud", 4), ("0", 2), ("1", 0)]);
    let text = ",-1.0,MUD\n,,\n0,1,\n0.0,1.0,\n";
    assert_eq!(cells(load("a.csv", text, &options)), ".#4 ... 2#. 2#.");
}

#[test]
fn a_table_of_noughts_and_ones_says_which_is_the_wall() {
    let file = load("a.csv", "0,1\n1,1", &plain()).unwrap();
    assert_eq!(file.map.costs(), [0, 1, 1, 1]);
    assert!(file.notes[0].starts_with("0 is a wall and 1 is open ground"));
}

#[test]
fn a_doubtful_cell_is_refused_by_its_name() {
    let wide = format!("{}x!", "1,".repeat(27));
    for (text, expected) in [
        ("1,1\n1,2.5", "a.csv:2:3: cell B2 holds `2.5`; expected a whole cost from 1 to 255"),
        ("1,256", "cell B1 holds `256`"),
        ("-1,1", "cell A1 holds `-1`"),
        ("1,nan", "cell B1 holds `nan`"),
        ("1,oops,1\n1,1,1", "cell B1 holds `oops`"),
        (&wide, "cell AB1 holds `x!`"),
        ("1,1,1\n1,,1", "a.csv:2:3: cell B2 is empty; empty cells need a meaning"),
        ("1,1,1\n1,1,", "a.csv:2:5: this row has 2 cells, but the first has 3"),
        ("1,1\n1,1,1", "this row has 3 cells, but the first has 2"),
        (",5,1\n1,1,1", "a.csv:2:1: this row starts to the left of the first"),
        ("0,1,2,3,4,5,6,7\n1,1,1,1,1,1,1,1", "a.csv:1:1: this row counts up"),
        ("a,b\n", "cell A1 holds `a`"),
        (",,\n", "there are no rows"),
    ] {
        assert_refused(load("a.csv", text, &plain()), expected);
    }
}
