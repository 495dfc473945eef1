//! What is measured in each validation scene, and what it is held against. The tests read this too.

use std::ops::RangeInclusive;

use throng::{CountingLine, Study};

/// Weidmann's flow peaks at this many persons/m². Any denser crowd is a jam.
const JAM_DENSITY: f64 = 1.75;
/// No scene takes half as long, unless something is wrong.
const DEADLINE: f64 = 1200.0;

pub struct Case {
    /// A built-in scene.
    pub name: &'static str,
    pub title: &'static str,
    /// When to stop, if the scene has not ended by then.
    seconds: f64,
    pub judge: fn(&Study) -> Vec<Finding>,
}

#[derive(Debug)]
pub struct Finding {
    pub quantity: String,
    /// `None` if the run never got so far.
    pub ours: Option<f64>,
    pub accepted: RangeInclusive<f64>,
    pub published: String,
}

pub const CASES: [Case; 8] = [
    Case::new("door-widths", "Flow through doors", door_widths),
    Case::new("rimea-1", "One person in a corridor", one_person),
    Case { seconds: 20.0, ..Case::new("rimea-4", "Speed against density", speed_and_density) },
    Case::new("rimea-6", "A left turn", left_turn),
    Case::new("rimea-9", "Four doors, then two", four_doors_then_two),
    Case::new("rimea-11", "A near and a far exit", near_and_far),
    Case::new("rimea-12", "Two bottlenecks in a row", two_bottlenecks),
    Case::new("rimea-15", "A large crowd round a corner", corner),
];

impl Case {
    const fn new(
        name: &'static str,
        title: &'static str,
        judge: fn(&Study) -> Vec<Finding>,
    ) -> Self {
        Self { name, title, seconds: DEADLINE, judge }
    }

    pub fn is_over(&self, study: &Study) -> bool {
        study.ending().is_some() || study.seconds() >= self.seconds
    }
}

impl Finding {
    fn new(
        quantity: impl Into<String>,
        ours: Option<f64>,
        accepted: RangeInclusive<f64>,
        published: impl Into<String>,
    ) -> Self {
        Self { quantity: quantity.into(), ours, accepted, published: published.into() }
    }

    pub fn agrees(&self) -> bool {
        self.ours.is_some_and(|ours| self.accepted.contains(&ours))
    }
}

fn line<'a>(study: &'a Study, name: &str) -> CountingLine<'a> {
    study.line(name).expect("the scene has this line")
}

/// A figure from a run in which some never arrived would flatter it.
fn if_all_arrived(study: &Study, figure: Option<f64>) -> Option<f64> {
    study.time_to_empty().and(figure)
}

fn last_crossing(study: &Study, name: &str) -> Option<f64> {
    if_all_arrived(study, line(study, name).times().next_back())
}

fn door_widths(study: &Study) -> Vec<Finding> {
    let finding = |door: CountingLine| {
        let flow = if_all_arrived(study, door.flow().map(|flow| flow / door.length()));
        Finding::new(format!("{}, persons/m/s", door.name), flow, 1.5..=2.2, "1.61 to 1.97")
    };
    study.lines().map(finding).collect()
}

fn one_person(study: &Study) -> Vec<Finding> {
    vec![Finding::new("40 m, s", last_crossing(study, "40 m"), 26.0..=34.0, "26 to 34")]
}

fn weidmann_speed(density: f64) -> f64 {
    1.34 * (1.0 - (-1.913 * (1.0 / density - 1.0 / 5.4)).exp())
}

fn speed_and_density(study: &Study) -> Vec<Finding> {
    let (mut findings, mut speeds) = (Vec::new(), Vec::new());
    for area in study.areas() {
        let reading = area.during(10..20);
        // Only headway along the corridor counts, not swaying.
        let (ours, theirs) =
            (f64::from(reading.velocity.length()), weidmann_speed(reading.density));
        let accepted = (theirs / 2.0).max(theirs - 0.3)..=theirs + 0.3;
        let quantity = format!("{} persons/m², m/s", area.name);
        findings.push(Finding::new(quantity, Some(ours), accepted, format!("{theirs:.2}")));
        speeds.push(ours);
    }
    let least_fall = speeds.array_windows().map(|[thin, dense]| thin - dense).reduce(f64::min);
    let accepted = 0.0..=f64::INFINITY;
    findings.push(Finding::new("least fall in speed, m/s", least_fall, accepted, "it falls"));
    findings
}

fn left_turn(study: &Study) -> Vec<Finding> {
    let count = if_all_arrived(study, Some(line(study, "past the corner").count() as f64));
    vec![Finding::new("persons who get round", count, 20.0..=20.0, "all 20")]
}

fn four_doors_then_two(study: &Study) -> Vec<Finding> {
    let [north, south, two] = ["four doors, north", "four doors, south", "two doors"]
        .map(|name| last_crossing(study, name));
    let ratio = north.zip(south).zip(two).map(|((north, south), two)| two / north.max(south));
    vec![Finding::new("time with two / with four", ratio, 1.6..=2.4, "about 2")]
}

fn near_and_far(study: &Study) -> Vec<Finding> {
    let share = |name: &str| {
        if_all_arrived(study, Some(100.0 * line(study, name).count() as f64 / study.units() as f64))
    };
    vec![
        Finding::new("by the near exit, %", share("near"), 50.1..=99.0, "most"),
        Finding::new("by the far exit, %", share("far"), 1.0..=49.9, "some"),
    ]
}

fn two_bottlenecks(study: &Study) -> Vec<Finding> {
    let peak = |name: &str| if_all_arrived(study, study.area(name).map(|area| area.peak_density()));
    vec![
        Finding::new(
            "peak at the first, persons/m²",
            peak("first"),
            JAM_DENSITY..=f64::INFINITY,
            "a jam",
        ),
        Finding::new("peak at the second, persons/m²", peak("second"), 0.0..=JAM_DENSITY, "no jam"),
    ]
}

fn corner(study: &Study) -> Vec<Finding> {
    let [short, corner, long] = ["short", "corner", "long"].map(|name| last_crossing(study, name));
    let straight = short.unwrap_or(0.0)..=long.unwrap_or(0.0);
    vec![Finding::new("time round the corner, s", corner, straight, "between the straight ones")]
}
