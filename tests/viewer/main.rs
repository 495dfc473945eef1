//! Each mode of the viewer, driven with real clicks and keys.

#![cfg(all(feature = "viewer", target_os = "linux"))]

mod window;

use std::fs::{self, File};
use std::io::BufReader;

use throng::{Cell, Scene, Vec2};
use window::{Window, minimap_pixel_of, pixel_of};

const IDLE: &str =
    "[map]\nsize = [64, 36]\n[[crowd]]\ncount = 150\narea = [4, 12, 16, 24]\nspeed = 5\n";
const WALL: [u8; 3] = [52, 61, 80];

fn bound() -> String {
    format!("{IDLE}goal = [56, 18]")
}

fn at(x: f32, y: f32) -> Vec2 {
    pixel_of([x, y], [64.0, 36.0])
}

/// The middle of a cell of the lessons' board.
fn on_board(x: u8, y: u8) -> Vec2 {
    pixel_of([x, y].map(|cell| f32::from(cell) + 0.5), [16.0, 11.0])
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_crowd_is_led_split_brushed_and_followed() {
    let window = Window::open(IDLE);
    window.expect_crowd_near(at(10.0, 18.0), 30.0);
    window.input("key plus plus plus plus");
    window.drag(1, &[at(20.0, 30.0), at(40.0, 20.0), at(50.0, 10.0)]);
    window.expect_crowd_near(at(50.0, 10.0), 30.0);
    window.expect("150 arrived");

    window.click("Select");
    window.drag(1, &[at(50.0, 0.0), at(63.0, 30.0)]);
    window.expect_figure("selected", |units| (40.0..110.0).contains(&units));
    window.drag(1, &[at(10.0, 28.0)]);
    window.wait_until("the selected have gone alone", || {
        let white = window.pixels(|pixel| pixel == [255; 3]);
        white.iter().filter(|pixel| pixel.distance(at(10.0, 28.0)) < 60.0).count() > 500
    });
    window.expect_crowd_near(at(50.0, 10.0), 50.0);

    window.input("key Escape space x bracketright bracketright bracketright bracketright");
    window.drag(1, &[at(32.0, 18.0)]);
    window.expect_figure("units", |units| units == 0.0);
    window.input("key u bracketleft bracketleft bracketleft bracketleft");
    window.drag(1, &[at(20.0, 18.0)]);
    window.expect_figure("units", |units| (15.0..40.0).contains(&units));

    // The view stops when the map's top edge is in its middle, however long the key is held.
    window.input("keydown Up");
    window.expect_crowd_near(at(20.0, 36.0), 30.0);
    window.input("keyup Up key 0");
    window.expect_crowd_near(at(20.0, 18.0), 30.0);

    let before = window.crowd().len();
    window.input("click --repeat 4 --delay 10 4");
    window.wait_until("it looks larger", || window.crowd().len() > 3 * before);
    window.drag(1, &[minimap_pixel_of([20.0, 18.0], [64.0, 36.0])]);
    window.expect_crowd_near(at(32.0, 18.0), 30.0);
    let aside = at(20.0, 18.0) + Vec2::new(0.0, -150.0);
    window.drag(3, &[at(32.0, 18.0), aside]);
    window.expect_crowd_near(aside, 30.0);
    window.input("key f click 1 key space");
    window.expect_crowd_near(at(32.0, 18.0), 90.0);

    window.click("Pause");
    window.input("key r 0");
    window.expect("150 units");
    window.input("key period period");
    window.expect("tick 2");
    window.slide("1.00×", 0.7);
    window.expect_figure("units", |units| units > 200.0);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn painting_is_undone_saved_and_never_lost() {
    let window = Window::open(&bound());
    let walls = || window.pixels(|pixel| pixel == WALL).len();
    window.click("Wall");
    window.drag(1, &[at(60.5, 4.5), at(60.5, 30.5)]);
    window.wait_until("the wall shows", || walls() > 20_000);
    window.input("key ctrl+z");
    window.wait_until("it is gone", || walls() < 3000);
    window.click("Redo");

    fs::write(window.file("bad.toml"), "[map]\nsize = [0, 3]").unwrap();
    // As fingers do it: Ctrl goes down first and comes up last.
    window.input("keydown ctrl key o keyup ctrl");
    window.place_of("Open it");
    window.input("type bad.toml");
    window.input("key Return");
    window.expect("bad.toml:2");
    assert!(!window.shows("terrain cost"), "Ctrl+O also counted as O");
    window.expect("150 units");
    window.input("key ctrl+s");
    window.click("Save it");
    window.expect("scene.toml exists already");
    assert_eq!(fs::read_to_string(window.file("scene.toml")).unwrap(), bound());
    window.click("Replace");
    window.expect("Saved scene.toml");
    let saved = Scene::load(window.file("scene.toml")).unwrap();
    assert_eq!(saved.map().costs().iter().filter(|&&cost| cost == 0).count(), 4 * 30);
    assert!(!saved.map().is_open(Cell::new(60, 17)));

    window.input("key p");
    window.expect("Saved throng-1.png");
    let picture =
        png::Decoder::new(BufReader::new(File::open(window.file("throng-1.png")).unwrap()));
    assert_eq!(picture.read_info().unwrap().info().size(), (1280, 720));

    window.click("scene.toml");
    window.click("crossing");
    window.expect("2,400 units");
    window.input("key ctrl+q");
    window.expect_exit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn overlays_numbers_and_hovering_show_the_inside() {
    let window = Window::open(&bound());
    window.click("Pause");
    for (overlay, legend) in [
        ("Cost", "terrain cost"),
        ("Clearance", "to the nearest wall"),
        ("Density", "units to the m²"),
        ("Distance", "cost to the goal"),
    ] {
        window.click(overlay);
        window.expect(legend);
        window.wait_until(overlay, || {
            let is_plain = window.pixels(|pixel| pixel == [19, 23, 32]).len() > 400_000;
            is_plain == (overlay == "Density")
        });
    }
    let pale = || window.pixels(|pixel| pixel.iter().all(|&channel| channel > 130)).len();
    let before = pale();
    window.input("key v k");
    window.wait_until("arrows and portals show", || {
        pale() > before + 1500 && !window.pixels(|pixel| pixel == [80, 220, 190]).is_empty()
    });
    window.point_at(at(60.5, 18.5));
    window.expect("Cost to goal");
    window.expect("3.50 m");
    window.input("click --repeat 8 --delay 10 4");
    window.expect("59,17");
    window.input("key h");
    window.expect("Save a screenshot");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_lessons_step_both_ways_and_play_to_their_end() {
    let window = Window::open(IDLE);
    window.click("A*");
    window.click("Start");
    window.drag(1, &[on_board(1, 10)]);
    window.click("Goal");
    window.drag(1, &[on_board(6, 10)]);
    window.input("key period period period comma");
    window.expect("Picked 2,10, with f = g + h = 1.0 + 4.0 = 5.0");
    window.expect("2 closed");
    window.click("Run");
    window.expect("a route of cost 5.0");
    window.wait_until("the triangle walks", || {
        window.crowd().iter().any(|at| at.x > on_board(4, 10).x)
    });
    window.input("key q");
    window.drag(1, &[on_board(3, 10)]);
    window.expect("a route of cost 5.8");
    window.click("4, no diagonal");
    window.expect("a route of cost 7.0");

    window.input("key 3");
    window.click("four-way");
    window.input("key period period");
    window.expect("4 cells reached");
    window.click("chebyshev");
    window.expect("6 cells reached");
    window.click("Gradient");
    window.input("key plus plus space");
    window.expect("each walker only reads");
    window.input("key comma");
    window.expect("down the slope");
    window.input("key period plus plus plus");
    window.expect(". 0 are on their way");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn both_sides_of_a_comparison_arrive() {
    let window = Window::open(&bound());
    window.click("Compare");
    window.slide("2,000", 0.35);
    window.expect_figure("units", |units| units < 500.0);
    let units = window.figure("units").unwrap();
    window.input("key plus plus plus plus plus");
    window.expect(&format!("A* for each unit: {units} arrived"));
    window.expect(&format!("One flow field: {units} arrived"));
    window.expect_figure("ms of planning", |time| time > 0.0);
    window.drag(1, &[Vec2::new(900.0, 366.0)]);
    window.expect_crowd_near(Vec2::new(394.0, 366.0), 25.0);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn slow_ticks_are_reported_and_leave_the_panel_working() {
    // No machine takes a thousand ticks of this crowd in a second.
    let window = Window::open(
        "tick = 0.001\nmap.size = [300, 200]\ncrowd = [{ count = 100000, goal = [9, 9] }]",
    );
    window.expect("Ticks are slower than real time");
    window.click("Pace");
    window.expect("metres a second");
}
