use std::env::consts::{ARCH, OS};

use super::{Context, Outcome, print_json, say};
use crate::doctor::{Step, Verdict, examine};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Args {
    /// A saved connection or a preset
    name: String,
    /// Print each step as a line of JSON, as soon as it is known
    #[arg(long, conflicts_with = "json")]
    json_lines: bool,
}

pub fn run(context: &Context, Args { name, json_lines }: Args) -> Outcome {
    let system = format!("{OS} {ARCH}");
    let examine = |report: &mut dyn FnMut(Step)| examine(&name, &context.environment, report).err();
    let problem = if json_lines {
        examine(&mut |step| print_json(&step))
    } else if context.json {
        let mut steps = Vec::new();
        let problem = examine(&mut |step| steps.push(step));
        print_json(&serde_json::json!({
            "name": name, "version": VERSION, "system": system,
            "works": problem.is_none(), "steps": steps, "problem": problem,
        }));
        problem
    } else {
        say(format!("Checking {name} with Footbridge {VERSION} on {system}"));
        examine(&mut show)
    };
    Ok(i32::from(problem.is_some()))
}

fn show(step: Step) {
    let mark = match step.outcome {
        Verdict::Passed => "ok",
        Verdict::Skipped => "-",
        Verdict::Warning => "note",
        Verdict::Failed => "FAILED",
    };
    say(format!("{mark:6}  {:17}  {}", step.title, step.detail));
    if let Some(problem) = step.problem {
        say(format!("Next: {}", problem.next_step));
    }
}
