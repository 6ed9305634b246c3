//! The one settings file. Fields this version does not know are carried along untouched.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::problem::Problem;
use crate::system::files;
use crate::system::paths::Home;

/// A new format gets the next number, and a migration from this one in `Settings::load`.
const FORMAT_VERSION: u64 = 1;
const MAX_BYTES: u64 = 8 << 20;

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    #[default]
    Full,
    NoDeletes,
    ReadOnly,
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
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u64>,
        }

        let path = home.settings_file();
        let text = files::read_text(&path, MAX_BYTES).map_err(|error| Problem::settings_unreadable(&path, error))?;
        let Some(text) = text else { return Ok(Self::default()) };
        // Asked first, because a newer format may not parse as this one.
        if let Ok(Versioned { version: Some(version) }) = serde_json::from_str(&text)
            && version > FORMAT_VERSION
        {
            return Err(Problem::settings_newer(&path, version));
        }
        serde_json::from_str(&text).map_err(|error| Problem::settings_unreadable(&path, error))
    }

    /// Whether the file is not even JSON, and so cannot be asking for anything that this version fails to understand.
    pub(crate) fn is_garbled(home: &Home) -> bool {
        let text = files::read_text(&home.settings_file(), MAX_BYTES).ok().flatten();
        text.is_none_or(|text| serde_json::from_str::<serde::de::IgnoredAny>(&text).is_err())
    }

    /// Loads, changes and saves under a lock, so that simultaneous changes all land. An error saves nothing.
    pub fn update<T>(home: &Home, change: impl FnOnce(&mut Self) -> Result<T, Problem>) -> Result<T, Problem> {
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
        if !self.connections.contains_key(name) && crate::connection::preset::named(name).is_none() {
            return Err(Problem::unknown_connection(name));
        }
        Ok(self.connections.entry(name.to_owned()).or_default())
    }

    /// Saves a connection under a name that is valid and free.
    pub fn add_connection(&mut self, name: &str, connection: ConnectionSettings) -> Result<(), Problem> {
        crate::connection::name::check_name(name)?;
        // Names become file names, and some systems ignore their case.
        if let Some(taken) = self.connections.keys().find(|taken| taken.eq_ignore_ascii_case(name)) {
            return Err(Problem::connection_exists(taken));
        }
        self.connections.insert(name.to_owned(), connection);
        Ok(())
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
