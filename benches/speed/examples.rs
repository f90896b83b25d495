//! Every example on one thread, and the command line on one thread and on two.

use std::io::Write;
use std::process::{Command, Stdio};

use headwater::scenario;

use crate::harness::example;
use crate::timing::{is_wanted, seconds, time_scenario};

/// Examples with enough runs to take some seconds: many short ones, and fewer long ones.
pub const SHARED_OUT: [(&str, &str); 2] =
    [("kurose-figure5", "replications=1000"), ("figure5-aodv", "replications=120")];

pub fn measure() {
    let timed = scenario::examples()
        .filter_map(|(_, name, text)| Some((time_scenario(&format!("example: {name}"), text)?, name)));
    if let Some((_, slowest)) = timed.max_by(|a, b| a.0.total_cmp(&b.0)) {
        println!("{:14}the slowest is {slowest}", "");
    }
    for (name, assignment) in SHARED_OUT {
        let case = format!("threads: two against one, {name} with {assignment}");
        if is_wanted(&case) {
            let mut file = tempfile::NamedTempFile::new().expect("a temporary file");
            file.write_all(example(name, &[assignment]).to_toml().as_bytes()).expect("room for a scenario");
            let [one, two] = ["1", "2"].map(|jobs| {
                let mut command = Command::new(env!("CARGO_BIN_EXE_headwater"));
                command
                    .args(["run", "--json", "--jobs", jobs])
                    .arg(file.path())
                    .stdout(Stdio::null())
                    .stderr(Stdio::null());
                seconds(|| assert!(command.status().is_ok_and(|status| status.success()), "{case} failed"))
            });
            println!("{:>10.2} ×  {case}: {two:.2} s against {one:.2} s", one / two);
        }
    }
}
