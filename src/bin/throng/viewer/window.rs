//! Opens the window, or says that there is no display.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

use macroquad::prelude::Conf;

use crate::failure::Failure;

static HAS_OPENED: AtomicBool = AtomicBool::new(false);

/// Runs `frames` in a window until it ends.
pub fn open(
    waits_for_display: bool,
    frames: impl Future<Output = Result<(), Failure>> + 'static,
) -> Result<(), Failure> {
    let mut window = Conf {
        window_title: "throng".into(),
        window_width: 1280,
        window_height: 720,
        high_dpi: true,
        // Every edge is smoothed as it is drawn, and software OpenGL is slow with samples.
        sample_count: 0,
        ..Conf::default()
    };
    window.platform.swap_interval = Some(waits_for_display.into());
    // macroquad reports a missing display or driver only by a panic, so that one is not printed.
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if HAS_OPENED.load(Ordering::Relaxed) {
            print_panic(panic);
        }
    }));
    let (report, outcome) = mpsc::channel();
    let frames = async move {
        HAS_OPENED.store(true, Ordering::Relaxed);
        _ = report.send(frames.await);
    };
    match panic::catch_unwind(AssertUnwindSafe(|| macroquad::Window::from_config(window, frames))) {
        Ok(()) => outcome.try_recv().unwrap_or(Ok(())),
        Err(panic) if HAS_OPENED.load(Ordering::Relaxed) => panic::resume_unwind(panic),
        Err(_) => {
            Err(Failure::System("cannot open a window: there is no display with OpenGL".into()))
        }
    }
}
