//! What passes between the controller and the window, as plain data.

mod request;
mod shown;
mod trouble;
#[cfg(test)]
mod typescript;

pub use self::request::*;
pub use self::shown::*;
pub use self::trouble::*;
