//! The same session with every bridge, round after round.

use std::time::{Duration, Instant};
use std::{io, thread};

use crate::MIB;
use crate::bridge::Bridge;
use crate::contender::Contender;
use crate::table::{print_head, print_row};
use crate::timing::{milliseconds, percentile};

const ROUNDS: usize = 15;
const TURNS: usize = 20;
const CALLS_A_TURN: usize = 50;

pub const SPAWN: &str = "Spawn to first tool list, ms";
pub const CALL: &str = "One call, µs";
pub const PRIVATE_MEMORY: &str = "Idle private memory, MiB";
pub const RESIDENT_MEMORY: &str = "Idle resident memory, MiB";
pub const LARGE_RESULT: &str = "An 8 MiB result, ms";
const FIRST_CALL: &str = "Spawn to first result, ms";
const SLOW_CALL: &str = "One call, 99th percentile, µs";
const BURST: &str = "64 calls at once, ms";
const PEAK_MEMORY: &str = "Peak memory, MiB";
const FIGURES: [&str; 9] =
    [SPAWN, FIRST_CALL, CALL, SLOW_CALL, PRIVATE_MEMORY, RESIDENT_MEMORY, BURST, LARGE_RESULT, PEAK_MEMORY];

pub struct Comparison {
    bridges: Vec<&'static str>,
    samples: Vec<Sample>,
}

struct Sample {
    bridge: &'static str,
    figure: &'static str,
    value: f64,
}

impl Comparison {
    pub fn of(contenders: &[&Contender]) -> io::Result<Self> {
        let mut samples = Vec::new();
        for _ in 0..ROUNDS {
            let mut trials: Vec<Trial> = contenders.iter().copied().map(Trial::start).collect::<io::Result<_>>()?;
            // A call takes twice as long when its processes are on different cores. Short turns give every bridge the
            // same share of that, and of a slow spell of the machine.
            for _ in 0..TURNS {
                trials.iter_mut().try_for_each(Trial::take_turn)?;
            }
            for trial in trials {
                samples.extend(trial.finish()?);
            }
        }
        Ok(Self { bridges: contenders.iter().map(|contender| contender.name).collect(), samples })
    }

    /// There is none for a bridge that took no part.
    pub fn median(&self, bridge: &str, figure: &str) -> Option<f64> {
        let samples = self.samples.iter().filter(|sample| sample.bridge == bridge && sample.figure == figure);
        let values: Vec<f64> = samples.map(|sample| sample.value).collect();
        (!values.is_empty()).then(|| percentile(50, values))
    }

    pub fn print(&self) {
        print_head(&[&["Figure"], &self.bridges[..]].concat());
        for figure in FIGURES {
            let medians = self.bridges.iter().filter_map(|bridge| self.median(bridge, figure));
            print_row(figure, &medians.map(|median| format!("{median:.1}")).collect::<Vec<_>>());
        }
    }
}

/// One bridge in one round.
struct Trial {
    name: &'static str,
    bridge: Bridge,
    listed: Duration,
    called: Duration,
    calls: Vec<f64>,
}

impl Trial {
    fn start(contender: &Contender) -> io::Result<Self> {
        let began = Instant::now();
        let mut bridge = contender.start().map_err(|error| io::Error::other(format!("{}: {error}", contender.name)))?;
        let listed = began.elapsed();
        // Work that a bridge puts off until after the list shows here.
        bridge.call(1, 16, "")?;
        let called = began.elapsed();
        // Node.js goes on compiling for a while, which would slow the start of the next bridge.
        thread::sleep(Duration::from_millis(100));
        Ok(Self { name: contender.name, bridge, listed, called, calls: Vec::new() })
    }

    fn take_turn(&mut self) -> io::Result<()> {
        self.calls.extend(milliseconds(CALLS_A_TURN, || self.bridge.call(1, 16, ""))?);
        Ok(())
    }

    fn finish(self) -> io::Result<[Sample; FIGURES.len()]> {
        let Self { name, mut bridge, listed, called, calls } = self;
        let figures = [
            (SPAWN, listed.as_secs_f64() * 1e3),
            (FIRST_CALL, called.as_secs_f64() * 1e3),
            (CALL, percentile(50, calls.clone()) * 1e3),
            (SLOW_CALL, percentile(99, calls) * 1e3),
            (PRIVATE_MEMORY, bridge.memory_mib("RssAnon")?),
            (RESIDENT_MEMORY, bridge.memory_mib("VmRSS")?),
            (BURST, percentile(50, milliseconds(9, || bridge.call(64, 16, ""))?)),
            (LARGE_RESULT, percentile(50, milliseconds(5, || bridge.call(1, 8 * MIB, ""))?)),
            (PEAK_MEMORY, bridge.memory_mib("VmHWM")?),
        ];
        Ok(figures.map(|(figure, value)| Sample { bridge: name, figure, value }))
    }
}
