//! How both native peers are measured. probes/saturate.ts does the same for us.

use std::error::Error;

// The allocator of egglog's own command, with which egg too is mostly faster than with the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// The cells of those lines of the input whose first cell is `kind`, without that cell.
pub fn rows<'a>(input: &'a str, kind: &'a str) -> impl Iterator<Item = Vec<&'a str>> {
    let lines = input.lines().filter_map(|line| line.split_once('\t'));
    let wanted = lines.filter(move |(first, _)| *first == kind);
    wanted.map(|(_, rest)| rest.split('\t').collect())
}

/// The number on the line `kind`, if there is one.
pub fn count(input: &str, kind: &str) -> Option<usize> {
    rows(input, kind).next()?[0].parse().ok()
}

/// `None` where there is no `/proc`.
fn resident_bytes(field: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with(field))?;
    Some(1024 * line.split_whitespace().nth(1)?.parse::<u64>().ok()?)
}

/// Sets the peak back to what is resident now, and returns that.
fn reset_peak() -> Option<u64> {
    std::fs::write("/proc/self/clear_refs", "5").ok()?;
    resident_bytes("VmRSS:")
}

/// Prints a line of JSON, and returns the last e-graph. `create` makes an empty one. `grow` adds the
/// terms, runs the rules, and gives the seconds of the latter.
pub fn measure<Graph>(
    runs: usize,
    create: impl Fn() -> Outcome<Graph>,
    grow: impl Fn(Graph) -> Outcome<(Graph, f64)>,
) -> Outcome<Graph> {
    let empty = create()?;
    let before = reset_peak();
    let (mut graph, mut total) = grow(empty)?;
    let growth = before.zip(resident_bytes("VmHWM:"));
    let bytes = growth.map_or(String::new(), |(before, peak)| {
        format!(r#","bytes":{}"#, peak.saturating_sub(before))
    });
    for _ in 1..runs {
        let (next, seconds) = grow(create()?)?;
        (graph, total) = (next, total + seconds);
    }
    println!(r#"{{"seconds":{}{bytes}}}"#, total / runs as f64);
    Ok(graph)
}
