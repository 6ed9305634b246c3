//! What differs from one operating system, or one launch, to the next.

pub mod environment;
pub mod files;
pub mod log;
pub mod paths;
pub mod process;
pub mod random;
pub mod runtime;
pub mod text;
pub mod worker;
