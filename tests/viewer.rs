//! The real window, under Xvfb, driven by xdotool and judged by its pixels.

#![cfg(all(feature = "viewer", target_os = "linux"))]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use throng::Vec2;

/// Generous, because software OpenGL on a busy machine draws few frames.
const PATIENCE: Duration = Duration::from_secs(90);
const SIZE: (usize, usize) = (1280, 720);

struct Window {
    server: Child,
    viewer: Child,
    display: String,
    folder: TempDir,
}

impl Window {
    fn open(scene: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("scene.toml"), scene).unwrap();
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x720x24", "-fbdir"])
            .arg(folder.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Xvfb is installed");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let mut viewer = Command::new(env!("CARGO_BIN_EXE_throng"));
        viewer.args(["view", "scene.toml"]).current_dir(&folder).env("DISPLAY", &display);
        Self { server, viewer: viewer.spawn().unwrap(), display, folder }
    }

    fn input(&self, commands: &str) {
        let mut xdotool = Command::new("xdotool");
        let status = xdotool.args(commands.split(' ')).env("DISPLAY", &self.display).status();
        assert!(status.expect("xdotool is installed").success());
    }

    /// The pixels that pass a test of their red, green and blue.
    fn pixels(&self, test: impl Fn(u8, u8, u8) -> bool) -> Vec<Vec2> {
        // Xvfb keeps its screen in this file, as a header and then blue, green, red and a spare.
        let file = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let screen = file[file.len() - 4 * SIZE.0 * SIZE.1..].as_chunks::<4>().0;
        let passing =
            screen.iter().enumerate().filter(|&(_, &[blue, green, red, _])| test(red, green, blue));
        passing
            .map(|(index, _)| Vec2::new((index % SIZE.0) as f32, (index / SIZE.0) as f32))
            .collect()
    }

    /// The first crowd is amber, and nothing else is.
    fn crowd(&self) -> Vec<Vec2> {
        self.pixels(|red, green, blue| red > 150 && green > 100 && blue < 70)
    }

    fn crowd_is_near(&self, pixel: Vec2, distance: f32) -> bool {
        let crowd = self.crowd();
        crowd.len() > 500
            && (crowd.iter().sum::<Vec2>() / crowd.len() as f32).distance(pixel) < distance
    }

    #[track_caller]
    fn wait_until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        for process in [&mut self.viewer, &mut self.server] {
            _ = process.kill();
            _ = process.wait();
        }
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_crowd_heads_for_a_click() {
    // The map fills the window at 20 pixels to the metre. The crowd has no goal of its own.
    let mut window = Window::open(
        "[map]\nsize = [64, 36]\n[[crowd]]\ncount = 150\narea = [4, 12, 16, 24]\nspeed = 5",
    );
    window.wait_until("the crowd shows", |window| {
        window.crowd_is_near(Vec2::new(200.0, 360.0), 30.0)
    });

    window.input("mousemove 1000 200 click 1");
    window.wait_until("it gathers at the click", |window| {
        window.crowd_is_near(Vec2::new(1000.0, 200.0), 45.0)
    });

    // Paused, zoomed about the cursor and then dragged, the crowd goes where the cursor goes.
    window.input("key space sleep 0.5");
    let before = window.crowd().len();
    window.input("click --repeat 3 --delay 400 4");
    window.wait_until("it looks larger", |window| window.crowd().len() > 2 * before);
    window.input("mousedown 3 sleep 0.5 mousemove 700 400 sleep 0.5 mouseup 3");
    window.wait_until("it has moved with the map", |window| {
        window.crowd_is_near(Vec2::new(700.0, 400.0), 90.0)
    });

    window.input("key space mousemove 300 500 click 1");
    window.wait_until("it gathers at a second click", |window| {
        window.crowd_is_near(Vec2::new(300.0, 500.0), 90.0)
    });

    let heat = |window: &Window| window.pixels(|red, _, blue| red > 70 && red > blue).len();
    assert!(heat(&window) < 100_000);
    window.input("key f");
    window.wait_until("the field shows", |window| heat(window) > 100_000);

    window.input("key Escape");
    window.wait_until("it quits", |window| {
        window.viewer.try_wait().unwrap().is_some_and(|s| s.success())
    });
}
