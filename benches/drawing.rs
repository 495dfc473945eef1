//! The viewer's frames, on a small scene and on the largest. With no display it starts Xvfb.

use std::process::Command;

fn main() {
    let program = env!("CARGO_BIN_EXE_throng");
    let needs_display = cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none();
    for scene in ["door", "million", "continent"] {
        let mut command = Command::new(if needs_display { "xvfb-run" } else { program });
        if needs_display {
            command.args(["-a", "-s", "-screen 0 1280x720x24", program]);
        }
        let status = command.args(["view", scene, "--benchmark"]).status();
        assert!(status.expect("a display, or xvfb-run").success());
    }
}
