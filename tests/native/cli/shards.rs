//! `run --shard` and `merge`.

use std::fs;

use headwater::scenario;

use super::{headwater, shell};

const FORMATS: [&str; 4] = ["", "--json", "--csv", "--csv --by-replication"];
const SWEEP: &str = "kurose-figure5 --set replications=7 --set 'duration=20 s'";

#[test]
fn the_shards_of_every_example_merge_into_the_bytes_of_a_single_run() {
    let folder = tempfile::tempdir().unwrap();
    for (_, name, _) in scenario::examples() {
        let run = |line: String| shell(folder.path(), &line);
        let scenario = format!("{name} --set replications=2 --set 'duration=5 s' --set warmup=0");
        // A scenario with outages, or with long epochs, needs its own duration.
        let is_brief = run(format!("headwater link {scenario}")).0 == 0;
        let scenario = if is_brief { scenario } else { format!("{name} --set replications=2") };
        let merged =
            run(format!("for i in 3 1 2; do headwater run {scenario} --shard $i/3; done | headwater merge - --json"));
        assert!(merged.0 == 0 && merged == run(format!("headwater run {scenario} --json")), "{name}: {}", merged.2);
    }
}

#[test]
fn every_format_and_every_warning_is_the_same_with_any_number_of_shards() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: String| shell(folder.path(), &line);
    // The last has an unstable point, warnings, and fewer tasks than shards.
    let overloaded = "kurose-cache --set 'sweep={ load = [1, 9] }' --set chart={} --set replications=2 --set duration=9 --set warmup=0";
    for (scenario, count) in [(SWEEP, 1), (SWEEP, 5), (overloaded, 8)] {
        run(format!("rm -f *; for i in $(seq {count}); do headwater run {scenario} --shard $i/{count} > $i; done"));
        for format in FORMATS {
            let wanted = run(format!("headwater run {scenario} {format}"));
            assert!(wanted.0 == 0 && (scenario == SWEEP || wanted.2.contains("warning")), "{}", wanted.2);
            assert_eq!(run(format!("headwater merge $(ls -r) {format}")), wanted, "{scenario} {format}");
        }
    }
}

#[test]
fn a_shard_is_the_same_on_any_threads_and_has_its_share_of_each_point() {
    let folder = tempfile::tempdir().unwrap();
    let shard = |jobs| shell(folder.path(), &format!("headwater run {SWEEP} --shard 2/5 --jobs {jobs}")).1;
    let text = shard(1);
    assert_eq!(text, shard(4));
    for point in 0..55 {
        assert!((1..=2).contains(&text.matches(&format!("\"Replicated\":[{point},")).count()), "{point}");
    }
}

#[test]
fn gnu_parallel_runs_the_shards() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: String| shell(folder.path(), &format!("export PARALLEL_HOME=$PWD; {line}"));
    let wanted = run(format!("headwater run {SWEEP} --json"));
    let shards = format!("parallel --quote headwater run {SWEEP} --jobs 1 --shard {{}}/4");
    let into_files = format!("{shards} --out {{}}.shard ::: $(seq 4) && headwater merge *.shard --json");
    for line in [into_files, format!("{shards} ::: $(seq 4) | headwater merge - --json")] {
        let (status, json, messages) = run(line);
        assert!(status == 0 && json == wanted.1, "`./dev with` installs GNU parallel: {messages}");
    }
}

/// Slurm runs the script once for each index, with these two variables.
#[test]
fn the_manuals_job_array_gives_the_results_of_a_single_run() {
    let manual = include_str!("../../../docs/command-line.md");
    let script = manual.split("```").find(|block| block.contains("#SBATCH --array=1-40")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("shard.sh"), script.trim_start_matches("sh\n")).unwrap();
    let line = format!(
        "headwater link {SWEEP} > sweep.toml && for i in $(seq 40); do SLURM_ARRAY_TASK_ID=$i SLURM_CPUS_PER_TASK=2 bash shard.sh; done \
         && headwater merge *.shard --csv"
    );
    assert_eq!(shell(folder.path(), &line), shell(folder.path(), &format!("headwater run {SWEEP} --csv")));
}

#[test]
fn merging_names_every_missing_repeated_foreign_and_damaged_shard() {
    let folder = tempfile::tempdir().unwrap();
    let make = format!(
        "run() {{ headwater run {SWEEP} \"$@\"; }}; for i in $(seq 6); do run --shard $i/6 > $i; done; cp 2 again; \
         run --shard 3/6 --set seed=2 > seeded; run --shard 3/7 > seventh; run --json > results; : > empty; head -c 900 3 > cut; cat 1 1 > twice"
    );
    assert_eq!(shell(folder.path(), &make).0, 0);
    let third = fs::read_to_string(folder.path().join("3")).unwrap();
    fs::write(folder.path().join("changed"), third.replacen("[0.", "[1.", 1)).unwrap();
    fs::write(folder.path().join("older"), third.replacen(scenario::ENGINE, "0.0.1", 1)).unwrap();
    let utf16: Vec<u8> =
        format!("\u{feff}{third}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(folder.path().join("windows"), utf16).unwrap();
    let merge =
        |files: &str| headwater(folder.path(), &["merge"].into_iter().chain(files.split(' ')).collect::<Vec<_>>());
    assert_eq!(merge("1 2 windows 4 5 6").0, 0);

    let lacks_third = "headwater: shard 3 of 6 is missing";
    let cases: [(&str, &[&str]); 11] = [
        ("2 6", &["headwater: shards 1,3-5 of 6 are missing"]),
        ("1 2 3 4 5 6 again", &["again: shard 2/6 is repeated: 2 has it too"]),
        ("twice 2 3 4 5 6", &["twice, line 2: shard 1/6 is repeated: twice, line 1 has it too"]),
        (
            "seeded 1 2 4 5 6",
            &["seeded: shard 3/6 is foreign: its scenario, files or --set differ from those of 1", lacks_third],
        ),
        ("1 2 3 4 5 6 seventh", &["seventh: shard 3/7 is foreign: 1 is one of 6"]),
        ("1 2 older 4 5 6", &["older: the shard is foreign: Headwater 0.0.1 made it", lacks_third]),
        ("1 2 cut 4 5 6", &["cut: the shard is damaged or cut off", lacks_third]),
        ("1 2 changed 4 5 6", &["changed: the shard is damaged or cut off", lacks_third]),
        ("empty", &["empty: is empty"]),
        ("results", &["results: is not a shard"]),
        ("absent", &["absent: cannot be read"]),
    ];
    for (files, wanted) in cases {
        let (status, output, messages) = merge(files);
        assert_eq!((status, output.as_str(), messages.lines().count()), (2, "", wanted.len()), "{messages}");
        assert!(messages.lines().zip(wanted).all(|(line, start)| line.starts_with(start)), "{messages}");
    }
    for part in ["0/4", "5/4", "2", "1/0"] {
        let (status, _, messages) = headwater(folder.path(), &["run", "kurose-cache", "--shard", part]);
        assert!(status == 1 && messages.contains("with I from 1 to N"), "{messages}");
    }
}
