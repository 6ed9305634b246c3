//! What differs from one operating system, or one launch, to the next.

pub mod environment;
pub mod process;
pub mod text;
