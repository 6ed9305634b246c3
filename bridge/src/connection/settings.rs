//! The one settings file. Fields this version does not know are carried along untouched.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::name::check_name;
use super::preset;
use crate::problem::{Access, Problem};
use crate::system::files;
use crate::system::paths::Home;
use crate::system::stored;
use crate::system::text::unquoted;

/// A new format gets the next number, and a migration from this one in `Settings::load`.
const FORMAT_VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    version: u64,
    pub connections: BTreeMap<String, ConnectionSettings>,
    /// Whether the tray app repairs Footbridge's client entries when it starts.
    pub keep_claude_set_up: bool,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ConnectionSettings {
    /// Without one, the preset of the connection's own name applies, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<String>,
    /// The app's name as people see it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discovery_file: Option<String>,
    /// The app's folder in the local data folder, for an app that was found rather than pointed at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published_in: Option<String>,
    /// When a token was put in the keychain, in Unix milliseconds. A change tells running bridges to read it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_saved_at: Option<u64>,
    /// The SHA-256 fingerprint of the certificate that the user trusts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trusted_certificate: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub access: Access,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allow_tools: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deny_tools: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls_per_minute: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job_after_seconds: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub activity_off: bool,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

impl ConnectionSettings {
    /// Whether any tool could be blocked.
    pub fn is_restricted(&self) -> bool {
        self.access != Access::Full || !self.deny_tools.is_empty()
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { version: FORMAT_VERSION, connections: BTreeMap::new(), keep_claude_set_up: true, unknown: Map::new() }
    }
}

impl Settings {
    /// The saved settings, or the defaults if none were ever saved.
    pub fn load(home: &Home) -> Result<Self, Problem> {
        home.check()?;
        let mut settings: Self = stored::read(&home.settings_file(), FORMAT_VERSION)?.unwrap_or_default();
        for saved in settings.connections.values_mut() {
            // The file may have been edited by hand, and a name with a stray space would block nothing.
            for tool in saved.allow_tools.iter_mut().chain(&mut saved.deny_tools) {
                *tool = unquoted(tool).to_owned();
            }
        }
        Ok(settings)
    }

    /// The spelling under which a name is saved, or is a preset's. Case tells apart only twins that are both saved.
    pub fn canonical_name<'a>(&'a self, name: &'a str) -> &'a str {
        if self.connections.contains_key(name) {
            return name;
        }
        let saved = self.connections.keys().map(String::as_str).find(|saved| saved.eq_ignore_ascii_case(name));
        saved.or_else(|| preset::named(name).map(|preset| preset.id)).unwrap_or(name)
    }

    /// The fields that this version does not know, at the top and in one connection.
    pub fn unknown_fields(&self, name: &str) -> Vec<String> {
        let of_connection = self.connections.get(name).into_iter().flat_map(|saved| saved.unknown.keys());
        self.unknown.keys().chain(of_connection).cloned().collect()
    }

    /// Loads, changes and saves under a lock, so that simultaneous changes all land. An error saves nothing.
    pub fn update<T>(home: &Home, change: impl FnOnce(&mut Self) -> Result<T, Problem>) -> Result<T, Problem> {
        home.check()?;
        let path = home.settings_file();
        let unwritable = |error| Problem::file_unwritable(&path, error);
        let _lock = files::lock(&path.with_extension("lock")).map_err(unwritable)?;
        let before = Self::load(home)?;
        let mut settings = before.clone();
        let outcome = change(&mut settings)?;
        if settings != before {
            let mut text = serde_json::to_vec_pretty(&settings).map_err(|error| unwritable(error.into()))?;
            text.push(b'\n');
            files::write_private(&path, &text).map_err(unwritable)?;
        }
        Ok(outcome)
    }

    /// The settings of a saved connection or a built-in preset. Changing a preset saves it as a connection.
    pub fn connection_mut(&mut self, name: &str) -> Result<&mut ConnectionSettings, Problem> {
        self.check_listed(name)?;
        Ok(self.connections.entry(self.canonical_name(name).to_owned()).or_default())
    }

    /// Whether the name is that of a saved connection or a built-in preset.
    pub fn check_listed(&self, name: &str) -> Result<(), Problem> {
        let is_listed = self.connections.contains_key(self.canonical_name(name)) || preset::named(name).is_some();
        if is_listed { Ok(()) } else { Err(Problem::unknown_connection(name)) }
    }

    /// Saves a connection under a name that is valid and free.
    pub fn add_connection(&mut self, name: &str, connection: ConnectionSettings) -> Result<(), Problem> {
        check_name(name)?;
        // Names become file names, and some systems ignore their case.
        if let Some(taken) = self.connections.keys().find(|taken| taken.eq_ignore_ascii_case(name)) {
            return Err(Problem::ConnectionExists { name: taken.clone() });
        }
        self.connections.insert(name.to_owned(), connection);
        Ok(())
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
