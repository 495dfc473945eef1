//! The engine's thread: it obeys commands, keeps the pace, and posts frames.

use std::sync::PoisonError;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::snapshot::Observer;
use super::{Command, Frame, Interest, Mailbox, World};

/// How soon it looks again whether the window has taken the last frame.
const POLL: Duration = Duration::from_millis(4);
/// Lost time beyond this is not made up for.
const LONGEST_ARREARS: Duration = Duration::from_millis(100);
/// The pace that is reached is measured over at least this long.
const PACE_MEASURED_OVER: Duration = Duration::from_millis(500);

pub struct Runner {
    worlds: Vec<(World, Observer)>,
    refusals: Sender<String>,
    interest: Interest,
    pace: f32,
    due: Instant,
    ticked_at: Instant,
    interval: Duration,
    /// Since when the pace has been measured, and the ticks since.
    lap: (Instant, u32),
    limited_to: Option<f32>,
    has_news: bool,
}

impl Runner {
    pub fn new(worlds: Vec<World>, refusals: Sender<String>) -> Self {
        let now = Instant::now();
        Self {
            worlds: worlds.into_iter().map(|world| (world, Observer::default())).collect(),
            refusals,
            interest: Interest::default(),
            pace: 0.0,
            due: now,
            ticked_at: now,
            interval: POLL,
            lap: (now, 0),
            limited_to: None,
            has_news: false,
        }
    }

    pub fn run(mut self, commands: &Receiver<Command>, mailbox: &Mailbox) {
        let mailbox = || mailbox.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let until_due = self.due.saturating_duration_since(Instant::now());
            let wait = if self.pace > 0.0 { until_due } else { Duration::MAX };
            match commands.recv_timeout(if self.has_news { wait.min(POLL) } else { wait }) {
                Ok(first) => self.obey([first].into_iter().chain(commands.try_iter()).collect()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if self.pace > 0.0 && self.due <= Instant::now() {
                self.keep_pace();
            }
            // A frame that nobody would look at is not worth its copy.
            if self.has_news && mailbox().is_none() {
                let frame = self.frame();
                *mailbox() = Some(frame);
            }
        }
    }

    pub fn frame(&mut self) -> Frame {
        self.has_news = false;
        let (interest, is_paused) = (self.interest, self.pace == 0.0);
        let worlds = self.worlds.iter_mut();
        Frame {
            snapshots: worlds.map(|(world, eye)| eye.look(world, interest, is_paused)).collect(),
            limited_to: self.limited_to,
            ticked_at: self.ticked_at,
            interval: self.interval,
        }
    }

    fn obey(&mut self, mut commands: Vec<Command>) {
        // A moving cursor puts a change of interest between any two orders, so those go first.
        commands.sort_by_key(|command| !matches!(command, Command::Watch(_)));
        // A drag sends many orders during one slow tick, of which only the last matters.
        commands.dedup_by(|later, earlier| {
            let are_orders = matches!((&later, &earlier), (Command::Send(_), Command::Send(_)));
            are_orders.then(|| std::mem::swap(later, earlier)).is_some()
        });
        self.has_news = true;
        for command in commands {
            match command {
                Command::Pace(pace) => {
                    let now = Instant::now();
                    (self.pace, self.due, self.lap, self.limited_to) = (pace, now, (now, 0), None);
                }
                Command::Tick => self.tick(Duration::from_secs_f32(self.tick_length())),
                Command::Watch(interest) => self.interest = interest,
                _ => {
                    for (world, _) in &mut self.worlds {
                        if let Err(refusal) = world.obey(&command, self.interest.crowd) {
                            _ = self.refusals.send(refusal.to_string());
                        }
                    }
                }
            }
        }
    }

    fn keep_pace(&mut self) {
        let interval = Duration::from_secs_f32(self.tick_length() / self.pace);
        self.tick(interval);
        let now = Instant::now();
        self.due = (self.due + interval).max(now.checked_sub(LONGEST_ARREARS).unwrap_or(now));
        self.lap.1 += 1;
        let (elapsed, ticks) = (now - self.lap.0, self.lap.1);
        if elapsed >= PACE_MEASURED_OVER {
            let reached = ticks as f32 * self.tick_length() / elapsed.as_secs_f32();
            self.limited_to = (reached < 0.9 * self.pace && self.due < now).then_some(reached);
            self.lap = (now, 0);
        }
    }

    fn tick(&mut self, planned: Duration) {
        let start = Instant::now();
        self.worlds.iter_mut().for_each(|(world, _)| world.step());
        self.interval = planned.max(start.elapsed()).max(POLL);
        (self.ticked_at, self.has_news) = (Instant::now(), true);
    }

    fn tick_length(&self) -> f32 {
        self.worlds[0].0.simulation().settings().tick
    }
}
