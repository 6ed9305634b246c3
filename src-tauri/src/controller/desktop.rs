//! What the controller needs of the desktop.

use footbridge::internal::Problem;

use crate::view::Snapshot;

pub trait Desktop: Send + Sync {
    fn show(&self, snapshot: &Snapshot);
    fn starts_at_login(&self) -> bool;
    fn set_start_at_login(&self, on: bool) -> Result<(), Problem>;
}
