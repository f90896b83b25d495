//! What the command line accepts.

use std::num::NonZeroU16;

use clap::{Parser, Subcommand};

use super::drawing;
use super::input::Input;

/// Operator allocation, offloading and replication for stream queries in sensor and mobile wireless networks.
#[derive(Parser)]
#[command(
    name = "headwater",
    version,
    after_help = "Exit status: 0 success, 2 a refused scenario or file, 1 anything else."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a scenario, and print its results as a table
    Run {
        #[command(flatten)]
        input: Input,
        /// Print the full results as JSON
        #[arg(long, conflicts_with = "csv")]
        json: bool,
        /// Print every metric as CSV
        #[arg(long)]
        csv: bool,
        /// With --csv, print each replication's values in place of their means
        #[arg(long, requires = "csv")]
        by_replication: bool,
        /// Threads to use, which changes no result [default: one for each core]
        #[arg(long, short, value_name = "N")]
        jobs: Option<NonZeroU16>,
    },
    /// Run a scenario, and write the page's charts and diagrams as SVG or PNG
    Draw {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        options: drawing::Options,
    },
    /// Print a JSON Schema of scenario files, for editors
    Schema,
    /// Print a link that opens the scenario in the page, with the files that it names
    Link {
        #[command(flatten)]
        input: Input,
        /// The address of the page
        #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8080/")]
        base: String,
    },
}
