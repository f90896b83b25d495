//! The files of `examples/`, built in.

macro_rules! examples {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../examples/", $name, ".toml")))),+]
    };
}

/// Each example's name and text, in the order of the page's menu. A tab opens on the first of its study.
pub const EXAMPLES: &[(&str, &str)] = examples![
    "lindner-greedy-search",
    "lindner-search-spaces",
    "lindner-movable",
    "lindner-not-movable",
    "lindner-trade-off",
    "greedy-against-exhaustive",
    "union-and-fork",
    "kurose-minimum-delay",
    "kurose-policies",
    "kurose-cache",
    "kurose-figure5",
    "kurose-figure4",
    "own-network",
];
