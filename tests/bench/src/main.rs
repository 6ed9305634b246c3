//! The benchmark that `scripts/bench` runs. It prints Markdown tables; `docs/performance.md` has the method.

mod app;
mod bridge;
mod floor;

use std::net::SocketAddr;
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use bridge::Bridge;

const MIB: usize = 1 << 20;
const ROUNDS: usize = 5;
const IDLE_TIME: Duration = Duration::from_secs(20);
const FIGURES: [&str; 7] = [
    "Spawn to first tool list, ms",
    "One call, µs",
    "One call, 99th percentile, µs",
    "Idle memory, MiB",
    "64 calls at once, ms",
    "An 8 MiB result, ms",
    "Peak memory, MiB",
];

fn main() -> io::Result<()> {
    match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [flag, address] if flag == "--floor" => floor::relay(address),
        [flag, footbridge @ ..] if flag == "--exercise" => exercise(footbridge),
        [footbridge, peers] => {
            let app = app::start()?;
            let url = format!("http://{app}/mcp");
            let ours = words(&[footbridge, "serve", "--endpoint", &url]);
            compare(app, &url, &ours, peers)?;
            growth(&ours)?;
            idleness(&ours, footbridge)
        }
        _ => Err(io::Error::other("usage: footbridge-bench FOOTBRIDGE FOLDER_OF_PEERS")),
    }
}

fn compare(app: SocketAddr, url: &str, ours: &[String], peers: &str) -> io::Result<()> {
    let bridges = [
        ("Floor", words(&[&env::current_exe()?.to_string_lossy(), "--floor", &app.to_string()])),
        ("Footbridge", ours.to_vec()),
        ("mcp-remote", words(&[&format!("{peers}/mcp-remote"), url])),
        ("supergateway", words(&[&format!("{peers}/supergateway"), "--streamableHttp", url, "--logLevel", "none"])),
    ];
    let mut rounds = bridges.each_ref().map(|_| Vec::new());
    // The bridges alternate, so that a slow spell of the machine falls on all of them.
    for _ in 0..ROUNDS {
        for ((name, command), rounds) in bridges.iter().zip(&mut rounds) {
            rounds.push(one_round(command).map_err(|error| io::Error::other(format!("{name}: {error}")))?);
        }
    }
    print_head(&[&["Figure"], &bridges.map(|(name, _)| name)[..]].concat());
    for (index, figure) in FIGURES.iter().enumerate() {
        let median = |rounds: &Vec<[f64; 7]>| percentile(50, rounds.iter().map(|round| round[index]).collect());
        println!("| {figure} | {} |", rounds.each_ref().map(|rounds| format!("{:.1}", median(rounds))).join(" | "));
    }
    Ok(())
}

fn one_round(command: &[String]) -> io::Result<[f64; FIGURES.len()]> {
    let began = Instant::now();
    let mut bridge = Bridge::start(command)?;
    let start = began.elapsed().as_secs_f64() * 1e3;
    let calls = milliseconds(1000, || bridge.call(1, 16, ""))?;
    Ok([
        start,
        percentile(50, calls.clone()) * 1e3,
        percentile(99, calls) * 1e3,
        bridge.memory_mib("VmRSS")?,
        percentile(50, milliseconds(9, || bridge.call(64, 16, ""))?),
        percentile(50, milliseconds(3, || bridge.call(1, 8 * MIB, ""))?),
        bridge.memory_mib("VmHWM")?,
    ])
}

/// An ordinary session by address and one by discovery file, for `scripts/layout` to watch.
fn exercise(footbridge: &[String]) -> io::Result<()> {
    let (url, folder) = (format!("http://{}/mcp", app::start()?), tempfile::tempdir()?);
    let file = folder.path().join("server.json");
    fs::write(&file, serde_json::json!({ "mcp": url, "token": "exercise-token" }).to_string())?;
    for way in [["serve", "--endpoint", &url], ["serve", "--discovery-file", &file.to_string_lossy()]] {
        let mut bridge = Bridge::start(&[footbridge, &words(&way)].concat())?;
        bridge.call(64, 16, "")?;
        bridge.call(1, MIB, "")?;
        bridge.call(1, MIB, r#","stream":true"#)?;
        // Long enough for the timers of an idle bridge to run.
        thread::sleep(IDLE_TIME);
        bridge.leave()?;
    }
    Ok(())
}

/// Time and memory up to the message limit, each size in a bridge of its own.
fn growth(command: &[String]) -> io::Result<()> {
    print_head(&["Size", "A JSON result", "A streamed result", "Arguments"]);
    for mib in [1, 4, 16, 32, 63] {
        let shapes = [
            (mib * MIB, String::new()),
            (mib * MIB, r#","stream":true"#.to_owned()),
            (0, format!(r#","text":"{}""#, "x".repeat(mib * MIB))),
        ];
        let cells = shapes.iter().map(|(bytes, more_arguments)| {
            let mut bridge = Bridge::start(command)?;
            let time = percentile(50, milliseconds(3, || bridge.call(1, *bytes, more_arguments))?);
            Ok(format!("{:.1} ms a MiB, peak {:.0} MiB", time / mib as f64, bridge.memory_mib("VmHWM")?))
        });
        println!("| {mib} MiB | {} |", cells.collect::<io::Result<Vec<_>>>()?.join(" | "));
    }
    Ok(())
}

fn idleness(connected: &[String], footbridge: &str) -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let unpublished = folder.path().join("server.json");
    let waiting = words(&[footbridge, "serve", "--discovery-file", &unpublished.to_string_lossy()]);
    let mut bridges = [Bridge::start(connected)?, Bridge::greeted(&waiting)?];
    bridges[0].call(1, 16, "")?;
    // Threads that served the start are let go within this time, and their share would vanish from the sum.
    thread::sleep(Duration::from_secs(12));
    let before = [bridges[0].cpu_seconds()?, bridges[1].cpu_seconds()?];
    thread::sleep(IDLE_TIME);
    print_head(&["An idle bridge", "Share of one core"]);
    for (index, state) in ["Connected to its app", "Waiting for a closed app"].iter().enumerate() {
        let share = (bridges[index].cpu_seconds()? - before[index]) / IDLE_TIME.as_secs_f64();
        println!("| {state} | {:.3}% |", share * 100.0);
    }
    println!(
        "\nLoad average at the end: {}",
        fs::read_to_string("/proc/loadavg")?.split(' ').next().unwrap_or_default()
    );
    Ok(())
}

fn milliseconds(times: usize, mut action: impl FnMut() -> io::Result<()>) -> io::Result<Vec<f64>> {
    let timed = |_| {
        let began = Instant::now();
        action().map(|()| began.elapsed().as_secs_f64() * 1e3)
    };
    (0..times).map(timed).collect()
}

fn percentile(rank: usize, mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() * rank / 100]
}

fn print_head(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}
