//! What the user lets Claude do.

pub mod access;
pub mod rate;
mod words;
