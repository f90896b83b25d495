//! The command line: arguments, files and threads.

mod arguments;
mod drawing;
mod input;
mod runner;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::base::{Refusal, words};
use crate::report::{self, Table};
use crate::scenario::{Outline, json_schema, link};
use crate::study::Results;
use arguments::{Arguments, Command};
use input::Input;

enum Failure {
    /// The input's name, and what is wrong with it.
    Refused(String, Refusal),
    Other(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Other(message)
    }
}

/// Exit status 0 is success, 2 is a refused scenario or file, and 1 is anything else.
pub fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    match perform(arguments.command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Refused(name, refusal)) => {
            refusal.problems.iter().for_each(|problem| tell(&format!("{name}: {problem}")));
            ExitCode::from(2)
        }
        Err(Failure::Other(message)) => {
            tell(&format!("headwater: {message}"));
            ExitCode::FAILURE
        }
    }
}

fn perform(command: Command) -> Result<(), Failure> {
    let load = |input: &Input| input.load().map_err(|refusal| Failure::Refused(input.name(), refusal));
    match command {
        Command::Run { input, json, csv, by_replication, jobs } => {
            let (_, scenario) = load(&input)?;
            let tally = runner::run(&scenario, jobs, by_replication)?;
            let (outline, results) = (&scenario.outline, tally.results());
            print(&match (json, csv, by_replication) {
                (true, ..) => results.to_json(),
                (_, true, true) => report::to_csv_by_replication(outline, &tally),
                (_, true, false) => report::to_csv(outline, results),
                _ => to_text(outline, results),
            })?;
            warn(outline, results);
            Ok(())
        }
        Command::Draw { input, options } => {
            let (_, scenario) = load(&input)?;
            let point = options.check(&scenario)?;
            let tally = runner::run(&scenario, None, false)?;
            warn(&scenario.outline, tally.results());
            print(&options.write(&scenario, tally.results(), point)?)
        }
        Command::Schema => print(&format!("{:#}\n", json_schema())),
        Command::Link { input, base } => {
            let fragment = link::fragment(&load(&input)?.0);
            if fragment.len() > link::LONGEST_FOR_MAIL {
                tell(&format!(
                    "warning: the link has {}, and chat or mail may cut it off",
                    words::counted(fragment.len(), "character")
                ));
            }
            print(&format!("{}#{fragment}\n", base.split('#').next().unwrap_or_default()))
        }
    }
}

fn warn(outline: &Outline, results: &Results) {
    report::warnings(outline, results).iter().for_each(|warning| tell(&format!("warning: {warning}")));
}

fn to_text(outline: &Outline, results: &Results) -> String {
    let mut paragraphs: Vec<String> = outline.title.iter().map(|title| words::printable(title) + "\n").collect();
    paragraphs.extend(outline.previews.iter().map(|preview| words::printable(preview) + "\n"));
    if outline.sweep.axes.is_empty() {
        paragraphs.extend(report::answer(outline, results, 0).map(|answer| words::printable(&answer) + "\n"));
        paragraphs.push(Table::of_point(outline, &results.points[0]).to_text());
    } else {
        paragraphs.push(Table::of_sweep(outline, results, 0..results.points.len()).to_text());
    }
    paragraphs.join("\n")
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> Result<(), Failure> {
    let mut output = io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Other(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Unlike `eprintln!`, this does not panic when nobody listens.
fn tell(message: &str) {
    _ = writeln!(io::stderr(), "{}", words::printable(message));
}
