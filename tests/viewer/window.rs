//! The real window under Xvfb: xdotool drives it, and its pixels and transcript tell what happened.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use throng::Vec2;

/// Generous, because software OpenGL on a busy machine draws few frames.
const PATIENCE: Duration = Duration::from_secs(40);
const SIZE: (usize, usize) = (1280, 720);
/// The corners of the space in which a map is fitted.
const STAGE: [Vec2; 2] = [Vec2::new(282.0, 48.0), Vec2::new(1270.0, 684.0)];
/// The longer side of the minimap, which lies in the bottom right corner of that space.
const MINIMAP_SIDE: f32 = 170.0;

pub struct Window {
    server: Child,
    viewer: Child,
    display: String,
    folder: TempDir,
}

/// The pixel that shows a place on a fitted map of this size.
pub fn pixel_of(place: [f32; 2], size: [f32; 2]) -> Vec2 {
    let scale = ((STAGE[1] - STAGE[0]) / Vec2::from(size)).min_element();
    (STAGE[0].midpoint(STAGE[1]) + (Vec2::from(place) - Vec2::from(size) / 2.0) * scale).round()
}

/// The pixel of the minimap that shows a place on a map of this size.
pub fn minimap_pixel_of(place: [f32; 2], size: [f32; 2]) -> Vec2 {
    let scale = MINIMAP_SIDE / Vec2::from(size).max_element();
    (STAGE[1] + (Vec2::from(place) - Vec2::from(size)) * scale).round()
}

impl Window {
    pub fn open(scene: &str) -> Self {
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
        viewer.args(["view", "scene.toml", "--transcript", "text"]);
        let viewer = viewer.current_dir(&folder).env("DISPLAY", &display).spawn().unwrap();
        let window = Self { server, viewer, display, folder };
        window.expect("Pause");
        window
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn input(&self, commands: &str) {
        let mut xdotool = Command::new("xdotool");
        let status = xdotool.args(commands.split(' ')).env("DISPLAY", &self.display).status();
        assert!(status.expect("xdotool is installed").success());
    }

    pub fn point_at(&self, pixel: Vec2) {
        self.input(&format!("mousemove {} {}", pixel.x, pixel.y));
    }

    /// With one pixel, it is a click.
    pub fn drag(&self, button: u8, pixels: &[Vec2]) {
        self.point_at(pixels[0]);
        self.input(&format!("mousedown {button}"));
        pixels.iter().for_each(|&pixel| self.point_at(pixel));
        self.input(&format!("mouseup {button}"));
    }

    /// Clicks the control that has just this label.
    #[track_caller]
    pub fn click(&self, label: &str) {
        self.drag(1, &[self.place_of(label)]);
        self.let_frames_pass();
    }

    /// Moves the panel's slider that shows this value to a `share` of its length.
    #[track_caller]
    pub fn slide(&self, value: &str, share: f32) {
        self.point_at(Vec2::new((63.0 + share * 118.0).round(), self.place_of(value).y));
        self.input("mousedown 1");
        self.wait_until("the slider moves", || self.texts().iter().all(|text| text.1 != value));
        self.input("mouseup 1");
    }

    #[track_caller]
    pub fn place_of(&self, label: &str) -> Vec2 {
        let find = || self.texts().into_iter().rfind(|text| text.1 == label).map(|text| text.0);
        self.wait_until(label, || find().is_some());
        // A dialog moves while it finds its size.
        self.let_frames_pass();
        find().unwrap()
    }

    /// egui sees one state of the pointer in a frame, so controls need time between two clicks.
    fn let_frames_pass(&self) {
        let frame = || {
            let text = fs::read_to_string(self.file("text")).unwrap();
            text.lines().next().unwrap().parse::<u64>().unwrap()
        };
        let first = frame();
        self.wait_until("frames pass", || frame() >= first + 3);
    }

    pub fn shows(&self, part: &str) -> bool {
        self.texts().iter().any(|(_, text)| text.contains(part))
    }

    #[track_caller]
    pub fn expect(&self, part: &str) {
        self.wait_until(part, || self.shows(part));
    }

    /// The number that a text such as `12 arrived` begins with.
    pub fn figure(&self, ending: &str) -> Option<f32> {
        let number = |text: &str| text.strip_suffix(ending)?.trim().replace(',', "").parse().ok();
        self.texts().iter().find_map(|(_, text)| number(text))
    }

    #[track_caller]
    pub fn expect_figure(&self, ending: &str, holds: impl Fn(f32) -> bool) {
        self.wait_until(ending, || self.figure(ending).is_some_and(&holds));
    }

    fn texts(&self) -> Vec<(Vec2, String)> {
        let entry = |line: &str| {
            let [x, y, text] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { return None };
            Some((Vec2::new(x.parse().ok()?, y.parse().ok()?), text.to_owned()))
        };
        fs::read_to_string(self.file("text"))
            .unwrap_or_default()
            .lines()
            .filter_map(entry)
            .collect()
    }

    /// The pixels of the map that pass a test of their red, green and blue.
    pub fn pixels(&self, test: impl Fn([u8; 3]) -> bool) -> Vec<Vec2> {
        // Xvfb keeps its screen in this file, as a header and then blue, green, red and a spare.
        let file = fs::read(self.file("Xvfb_screen0")).unwrap();
        let screen = file[file.len() - 4 * SIZE.0 * SIZE.1..].as_chunks::<4>().0;
        let passing = screen
            .iter()
            .enumerate()
            .filter(|&(_, &[blue, green, red, _])| test([red, green, blue]));
        passing
            .map(|(index, _)| Vec2::new((index % SIZE.0) as f32, (index / SIZE.0) as f32))
            .filter(|pixel| pixel.clamp(STAGE[0], STAGE[1]) == *pixel)
            .collect()
    }

    /// The first crowd is amber, and nothing else is but a title at the top.
    pub fn crowd(&self) -> Vec<Vec2> {
        let amber = self.pixels(|[red, green, blue]| red > 150 && green > 100 && blue < 70);
        amber.into_iter().filter(|pixel| pixel.y > 95.0).collect()
    }

    #[track_caller]
    pub fn expect_crowd_near(&self, pixel: Vec2, distance: f32) {
        self.wait_until("the crowd is there", || {
            let crowd = self.crowd();
            (crowd.iter().sum::<Vec2>() / crowd.len() as f32).distance(pixel) < distance
        });
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut holds: impl FnMut() -> bool) {
        let start = Instant::now();
        while !holds() {
            assert!(start.elapsed() < PATIENCE, "gave up waiting for {what:?}: {:?}", self.texts());
            std::thread::sleep(Duration::from_millis(40));
        }
    }

    pub fn expect_exit(mut self) {
        let start = Instant::now();
        while self.viewer.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < PATIENCE, "it did not quit");
            std::thread::sleep(Duration::from_millis(40));
        }
        assert!(self.viewer.wait().unwrap().success());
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
