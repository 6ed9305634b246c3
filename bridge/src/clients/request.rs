//! What can be asked of a client's set-up.

use super::table::{Client, Scope};

#[derive(Clone, Debug)]
pub struct Install {
    pub name: String,
    pub client: &'static Client,
    /// For a client without scopes, `Home` and `User` are the same.
    pub scope: Scope,
    pub direct: bool,
    /// Replace someone else's entry of the same name.
    pub force: bool,
}

#[derive(Clone, Debug)]
pub struct Uninstall {
    pub name: String,
    /// `None` for every client.
    pub client: Option<&'static Client>,
    pub scopes: Scopes,
    /// Remove the entry even if it is someone else's.
    pub force: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Scopes {
    All,
    AllButProjects,
    Only(Scope),
}
