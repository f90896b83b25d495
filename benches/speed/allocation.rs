//! The allocation model's cases.

use std::fmt::Write;

use headwater::Scenario;
use headwater::scenario::Document;

use crate::memory::time_and_weigh;
use crate::timing::{parse, time, time_scenario};

const MOTES: usize = 54;
/// A base and 54 motes, on lossy links.
const FIELD: &str = r#"
study = "allocation"
network = { grid = { rows = 5, columns = 11, spacing = "5 m" }, delivery = 0.8 }
score = [{ of = "lifetime", worst = "30 d", best = "3 y" }, { of = "coverage_floor", worst = 0, best = 1 }]
"#;

fn scenario(source: &str, sql: &str, rest: &str) -> String {
    format!(
        "{FIELD}{rest}\noperator = [{{ name = 'sensors', kind = 'source', {source} }}]\n\
         query = [{{ name = 'q', sql = '{sql} SAMPLE PERIOD 30s' }}]"
    )
}

/// Each makes 65,536 allocations: 16 filters on values, or 15 on groups that all pass an aggregate.
fn search() {
    let joined =
        |count: usize, condition: &dyn Fn(usize) -> String| (0..count).map(condition).collect::<Vec<_>>().join(" AND ");
    let on_values = joined(16, &|index| format!("abs(light - {}) > 5", 50 * index));
    let on_groups = joined(15, &|index| format!("x <> {}", index + 40));
    let cases = [
        ("16 filters", format!("SELECT * FROM sensors WHERE {on_values}")),
        ("15 filters and an aggregate", format!("SELECT x, AVG(light) FROM sensors WHERE {on_groups} GROUP BY x")),
    ];
    for (name, sql) in cases {
        let text = scenario("attributes = { light = 'uniform(0, 900)' }", &sql, "replications = 0");
        time(&format!("allocation: exhaustive search of 65,536 on 54 motes, {name}"), || {
            let results = Scenario::parse(&text).unwrap_or_else(|refusal| panic!("{refusal}")).run();
            assert_eq!(results.points[0].metrics["evaluations"].exact, Some(65_536.0));
        });
    }
}

/// Invented readings with a date and a time, a room and three measurements.
fn readings(count: usize) -> String {
    let mut text = String::with_capacity(60 * count);
    text += "time,node,room,temperature,humidity,light\n";
    for row in 0..count {
        let (seconds, node) = (row / MOTES * 30, row % MOTES + 1);
        let (day, hour, minute, second) = (1 + seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
        let [a, b, light] = [(7919, 1500), (104_729, 4000), (611, 900)].map(|(step, range)| row % range * step % range);
        let (room, temperature, humidity) = (node / 9, 15.0 + a as f64 / 100.0, 30.0 + b as f64 / 100.0);
        writeln!(
            text,
            "2024-03-{day:02}T{hour:02}:{minute:02}:{second:02},{node},r{room},{temperature:.2},{humidity:.2},{light}"
        )
        .expect("text takes any writing");
    }
    text
}

/// The most memory that this process has held, where the system tells.
fn peak_memory() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| Some(line.strip_prefix("VmHWM:")?.trim().to_owned()))
}

fn million() {
    let sql = "SELECT room, AVG(temperature) FROM sensors WHERE light > 100 GROUP BY room WINDOW 5 min";
    let mut document = Document::parse(&scenario("file = 'readings.csv'", sql, "replications = 0")).expect("TOML");
    document.embed("readings.csv", readings(1_000_000).into_bytes());
    let timed = time("allocation: a million readings from CSV, read, queried and searched", || {
        let results = Scenario::new(&document).unwrap_or_else(|refusal| panic!("{refusal}")).run();
        assert_eq!(results.points[0].detail["readings"]["sensors"]["used"], 1_000_000);
    });
    if let Some(peak) = timed.and_then(|_| peak_memory()) {
        println!("{peak:>12}  at most in memory so far");
    }
}

/// A search, and one run in which the links degrade half way. `size` has the grid's rows and columns, the hours and
/// the filters.
fn sized(size: [usize; 4], is_running: bool) -> String {
    let [rows, columns, hours, filters] = size;
    let conditions: Vec<String> =
        (0..filters).map(|index| format!("abs(light - {}) > 1", 900 * index / filters)).collect();
    let sql = format!("SELECT AVG(light) FROM sensors WHERE {}", conditions.join(" AND "));
    let change = format!("change = [{{ kind = 'links', at = '{} min', delivery = 0.6 }}]", 30 * hours);
    let rest = format!("replications = 1\nduration = '{hours} h'\n{}", if is_running { &change } else { "" });
    let text = scenario("attributes = { light = 'uniform(0, 900)' }", &sql, &rest);
    text.replace("rows = 5, columns = 11", &format!("rows = {rows}, columns = {columns}"))
}

fn growth() {
    let sizes = [
        ("54 motes, a day, 5 operators", [5, 11, 24, 4]),
        ("10 times the motes", [20, 27, 24, 4]),
        ("10 times the duration", [5, 11, 240, 4]),
        ("10 times the operators", [5, 11, 24, 49]),
    ];
    for (system, is_running) in [("field", false), ("running system", true)] {
        for (name, size) in sizes {
            time_and_weigh(&format!("allocation: {system}, {name}"), &sized(size, is_running));
        }
    }
}

pub fn measure() {
    time_scenario("allocation: the greedy search example", include_str!("../../examples/lindner-greedy-search.toml"));
    million();
    search();
    let sql = "SELECT x, AVG(light) FROM sensors WHERE light > 100 GROUP BY x";
    let day = scenario("attributes = { light = 'uniform(0, 900)' }", sql, "replications = 1\nduration = '1 d'");
    time_scenario("allocation: a search and one simulated day of 54 motes", &day);
    // The aggregate leaves the motes and comes back, and a static run goes beside that from the first move on.
    let changes = "change = [{ kind = 'links', at = '2 h', until = '14 h', delivery = 0.45 }]";
    let running = format!("{changes}\n{day}").replace("worst = 0,", "worst = 0.35,");
    time("allocation: the same day in the running system, adaptive and static", || {
        let results = parse(&running).run();
        assert!(results.points[0].metrics["moves"].mean >= Some(2.0));
    });
    growth();
}
