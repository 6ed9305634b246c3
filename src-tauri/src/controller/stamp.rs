//! Tells cheaply whether files have changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use footbridge::internal::Stamp;

/// A short text that changes when any of the files does, or `also`.
pub fn stamp(files: impl IntoIterator<Item = impl AsRef<Path>>, also: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    also.hash(&mut hasher);
    for file in files {
        Stamp::of(file.as_ref()).hash(&mut hasher);
    }
    format!("{:x}", hasher.finish())
}
