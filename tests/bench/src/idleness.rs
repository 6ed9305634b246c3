//! What a bridge costs while nobody calls it, and what the next call costs.

use std::time::Duration;
use std::{io, thread};

use footbridge_tests::Home;

use crate::bridge::Bridge;
use crate::contender::Contender;
use crate::table::{print_head, print_row};
use crate::timing::{milliseconds, percentile};

const IDLE_TIME: Duration = Duration::from_secs(20);
/// Long enough that the bridge opens a new connection, and so asks again who listens.
const PAUSE: Duration = Duration::from_secs(2);

pub fn measure(footbridge: &str, saved: &Contender) -> io::Result<()> {
    let home = Home::new();
    let unpublished = home.join("server.json");
    let waiting = [footbridge, "serve", "--discovery-file", &unpublished.to_string_lossy()].map(str::to_owned);
    let mut bridges = [saved.start()?, Bridge::greeted(&home, &waiting)?];
    bridges[0].call(1, 16, "")?;
    // Threads that served the start are let go within this time, and their share would vanish from the sum.
    thread::sleep(Duration::from_secs(12));
    let before = [bridges[0].cpu_seconds()?, bridges[1].cpu_seconds()?];
    thread::sleep(IDLE_TIME);
    print_head(&["An idle bridge", "Share of one core"]);
    for (index, state) in ["A saved connection to its app", "Waiting for a closed app"].iter().enumerate() {
        let share = (bridges[index].cpu_seconds()? - before[index]) / IDLE_TIME.as_secs_f64();
        print_row(state, &[format!("{:.3}%", share * 100.0)]);
    }
    let mut calls = Vec::new();
    for _ in 0..9 {
        thread::sleep(PAUSE);
        calls.extend(milliseconds(1, || bridges[0].call(1, 16, ""))?);
    }
    println!("\nA call after {} quiet seconds, saved connection: {:.1} ms", PAUSE.as_secs(), percentile(50, calls));
    Ok(())
}
