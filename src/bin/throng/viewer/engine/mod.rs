//! Runs simulations on a thread of their own, so that a slow tick never holds up the window.
//! Commands go in, and frames come out.

mod density;
mod insight;
mod runner;
mod snapshot;
mod world;

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use throng::{CellRect, Rect, Vec2};

pub use density::Density;
use runner::Runner;
pub use snapshot::{Colouring, Interest, Snapshot, Timings};
pub use world::World;

/// Positions and lengths are in world units.
#[derive(Clone, Debug)]
pub enum Command {
    /// Times real time: 0 pauses, and infinity never waits.
    Pace(f32),
    Tick,
    Watch(Interest),
    /// Sends the selected units, or all if none is.
    Send(Vec2),
    Select(Option<Rect>),
    Follow(Option<Vec2>),
    Add {
        centre: Vec2,
        radius: f32,
    },
    Remove {
        centre: Vec2,
        radius: f32,
    },
    Fill(Vec<(CellRect, u8)>),
}

/// The state after a tick or a command.
pub struct Frame {
    /// One for each world. They are stepped in turn, and get the same commands.
    pub snapshots: Vec<Snapshot>,
    /// The times real time that the ticks reach, if that is less than was asked for.
    pub limited_to: Option<f32>,
    ticked_at: Instant,
    /// The time from one tick to the next.
    interval: Duration,
}

impl Frame {
    /// By how many simulated seconds to draw behind the last tick, so that units glide up to it.
    pub fn lag(&self) -> f32 {
        let progress = self.ticked_at.elapsed().div_duration_f32(self.interval);
        self.snapshots[0].tick * (1.0 - progress.min(1.0))
    }
}

type Mailbox = Arc<Mutex<Option<Frame>>>;

/// The thread ends when this is dropped.
pub struct Engine {
    pub frame: Frame,
    commands: Sender<Command>,
    refusals: Receiver<String>,
    mailbox: Mailbox,
    thread: JoinHandle<()>,
    pace: f32,
    interest: Interest,
}

impl Engine {
    /// It starts paused.
    pub fn start(worlds: Vec<World>) -> Self {
        let ((commands, inbox), (outbox, refusals)) = (mpsc::channel(), mpsc::channel());
        let (mut runner, mailbox) = (Runner::new(worlds, outbox), Mailbox::default());
        let (frame, shared) = (runner.frame(), Arc::clone(&mailbox));
        let thread = thread::spawn(move || runner.run(&inbox, &shared));
        Self {
            frame,
            commands,
            refusals,
            mailbox,
            thread,
            pace: 0.0,
            interest: Interest::default(),
        }
    }

    pub fn command(&self, command: Command) {
        // If the thread is gone, `exchange` says so.
        _ = self.commands.send(command);
    }

    /// Passes on what the window wants, and takes the latest frame. Returns what has gone wrong.
    pub fn exchange(&mut self, pace: f32, interest: Interest) -> Option<String> {
        if std::mem::replace(&mut self.pace, pace) != pace {
            self.command(Command::Pace(pace));
        }
        if std::mem::replace(&mut self.interest, interest) != interest {
            self.command(Command::Watch(interest));
        }
        let latest = self.mailbox.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(frame) = latest {
            self.frame = frame;
        }
        let crash =
            || "The simulation has crashed. Your edits are safe: save, or reset.".to_owned();
        self.refusals.try_iter().last().or_else(|| self.thread.is_finished().then(crash))
    }
}
