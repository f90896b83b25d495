//! The most memory that a scenario needs. It runs in a process of its own, which holds nothing of earlier cases.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::timing::{parse, time_scenario};

const FLAG: &str = "--measure-memory";

/// Prints the time of a scenario and its peak memory, where the system tells that.
pub fn time_and_weigh(name: &str, text: &str) -> Option<f64> {
    let seconds = time_scenario(name, text)?;
    let mut command = Command::new(std::env::current_exe().expect("this program's path"));
    let mut child = command.arg(FLAG).stdin(Stdio::piped()).spawn().expect("this program should start again");
    child.stdin.take().expect("a pipe").write_all(text.as_bytes()).expect("the child should read its scenario");
    assert!(child.wait().is_ok_and(|status| status.success()), "{name} failed");
    Some(seconds)
}

/// Does the work of that process, if this is one.
pub fn serve() -> bool {
    let is_child = std::env::args().any(|argument| argument == FLAG);
    if is_child {
        parse(&std::io::read_to_string(std::io::stdin()).expect("a scenario")).run();
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak = |line: &str| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok();
        status.lines().filter_map(peak).for_each(|kibibytes| println!("{:>10.1} MiB  at its peak", kibibytes / 1024.0));
    }
    is_child
}
