//! The one thread on which all networking runs.

use crate::problem::{Problem, ProblemKind};

pub fn block_on<T>(work: impl Future<Output = T>) -> Result<T, Problem> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| {
        Problem::new(
            ProblemKind::ShuttingDown,
            format!("Footbridge could not start: {error}."),
            "Close some programs and try again.",
        )
    })?;
    let outcome = tokio::task::LocalSet::new().block_on(&runtime, work);
    // A name lookup or a read of the terminal may never return.
    runtime.shutdown_background();
    Ok(outcome)
}
