//! The benchmark that `scripts/bench` runs. It prints Markdown tables; `docs/performance.md` has the method.

mod app;
mod bridge;
mod comparison;
mod contender;
mod crowd;
mod floor;
mod growth;
mod head;
mod idleness;
mod limits;
mod table;
mod timing;

use std::{env, fs, io};

use app::App;
use comparison::Comparison;
use contender::{BY_ENDPOINT, Contender, EARLIER_BY_ENDPOINT, EARLIER_SAVED, SAVED};
use crowd::Crowd;

const MIB: usize = 1 << 20;

fn main() -> io::Result<()> {
    match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [flag] if flag == "--app" => app::serve(),
        [flag, address] if flag == "--floor" => floor::relay(address),
        [footbridge, peers] => measure(&full_path(footbridge)?, &full_path(peers)?),
        _ => Err(io::Error::other(
            "usage: [HYPER_MCP_REMOTE=PROGRAM] [EARLIER_FOOTBRIDGE=PROGRAM] footbridge-bench FOOTBRIDGE FOLDER_OF_PEERS",
        )),
    }
}

fn measure(footbridge: &str, peers: &str) -> io::Result<()> {
    // The app is in the middle of the crowd, so that no order of searching the processes is favoured.
    let (_older, app, _younger) = (Crowd::start(200)?, App::start()?, Crowd::start(200)?);

    let by_endpoint = Contender::by_endpoint(BY_ENDPOINT, footbridge, &app);
    let saved = Contender::saved(SAVED, footbridge, &app);
    let (floor, others) = (Contender::floor(&app)?, others(peers, &app)?);
    let contenders: Vec<&Contender> = [&floor, &by_endpoint, &saved].into_iter().chain(&others).collect();
    let _keyrings: Vec<_> = contenders.iter().filter_map(|contender| contender.save_token()).collect();

    let comparison = Comparison::of(&contenders)?;
    comparison.print();
    limits::print(&comparison);
    growth::measure(&by_endpoint)?;
    idleness::measure(footbridge, &saved)?;
    let load = fs::read_to_string("/proc/loadavg")?;
    println!("\nLoad average at the end: {}", load.split(' ').next().unwrap_or_default());
    Ok(())
}

/// The bridges that Footbridge is compared with.
fn others(peers: &str, app: &App) -> io::Result<Vec<Contender>> {
    let mut others = Vec::new();
    if let Some(earlier) = program_in("EARLIER_FOOTBRIDGE")? {
        others.push(Contender::by_endpoint(EARLIER_BY_ENDPOINT, &earlier, app));
        others.push(Contender::saved(EARLIER_SAVED, &earlier, app));
    }
    if let Some(hyper) = program_in("HYPER_MCP_REMOTE")? {
        others.push(Contender::hyper(&hyper, app));
    }
    others.extend(Contender::node_peers(peers, app));
    Ok(others)
}

fn program_in(variable: &str) -> io::Result<Option<String>> {
    env::var(variable).ok().filter(|path| !path.is_empty()).map(|path| full_path(&path)).transpose()
}

/// Each bridge runs in its own home folder, where a relative path would lead nowhere.
fn full_path(path: &str) -> io::Result<String> {
    let full = fs::canonicalize(path).map_err(|error| io::Error::other(format!("{path}: {error}")))?;
    Ok(full.to_string_lossy().into_owned())
}
