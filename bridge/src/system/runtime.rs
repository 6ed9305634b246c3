//! The one thread on which all networking runs.

use crate::problem::Problem;

pub fn block_on<T>(work: impl Future<Output = T>) -> Result<T, Problem> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build_local(Default::default());
    let runtime = runtime.map_err(|error| Problem::CannotStart { why: error.to_string() })?;
    let outcome = runtime.block_on(work);
    // A name lookup or a read of the terminal may never return.
    runtime.shutdown_background();
    Ok(outcome)
}
