//! Tells cheaply whether files have changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

/// A short text that changes when any of the files does, or `also`.
pub fn stamp(files: impl IntoIterator<Item = impl AsRef<Path>>, also: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    also.hash(&mut hasher);
    for file in files {
        std::fs::metadata(file).ok().map(|facts| (facts.len(), facts.modified().ok())).hash(&mut hasher);
    }
    format!("{:x}", hasher.finish())
}
