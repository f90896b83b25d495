//! The most memory that a scenario or a reader needs. It runs in a process of its own, which holds nothing of earlier cases.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::timing::{parse, time_scenario};

const FLAG: &str = "--measure-memory";

/// Prints the time of a scenario and its peak memory, where the system tells that.
pub fn time_and_weigh(name: &str, text: &str) -> Option<f64> {
    let seconds = time_scenario(name, text)?;
    weigh(text, None);
    Some(seconds)
}

/// Prints the peak memory of running `text`, or else of reading it as this format.
pub fn weigh(text: &str, format: Option<&str>) {
    let mut command = Command::new(std::env::current_exe().expect("this program's path"));
    let mut child =
        command.arg(FLAG).args(format).stdin(Stdio::piped()).spawn().expect("this program should start again");
    child.stdin.take().expect("a pipe").write_all(text.as_bytes()).expect("the child should read its text");
    assert!(child.wait().is_ok_and(|status| status.success()), "the case failed");
}

/// Does the work of that process, if this is one.
pub fn serve() -> bool {
    let is_child = std::env::args().any(|argument| argument == FLAG);
    if is_child {
        let text = std::io::read_to_string(std::io::stdin()).expect("text");
        match std::env::args().nth(2) {
            Some(format) => _ = crate::readers::read(&format, text.as_bytes()),
            None => _ = parse(&text).run(),
        }
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak = |line: &str| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok();
        status.lines().filter_map(peak).for_each(|kibibytes| println!("{:>10.1} MiB  at its peak", kibibytes / 1024.0));
    }
    is_child
}
