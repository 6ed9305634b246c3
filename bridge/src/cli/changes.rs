//! The flags that `add` and `set` share.

use super::guards::Guards;
use crate::connection::address::parse_address;
use crate::connection::settings::ConnectionSettings;
use crate::connection::{find_preset, preset};
use crate::problem::Problem;
use crate::system::environment::{Environment, filled_in};
use crate::system::text::{excerpt, unquoted};

#[derive(clap::Args)]
pub struct Changes {
    /// The kind of app: eidograph, indigo, figma, jetbrains, obsidian, home-assistant or unity
    #[arg(long, value_name = "PRESET")]
    preset: Option<String>,
    /// The app's address, such as localhost:8080 or a full URL
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// A file in which the app publishes its address and token
    #[arg(long, value_name = "PATH")]
    discovery_file: Option<String>,
    /// The app's name as messages and the window show it
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    guards: Guards,
}

impl Changes {
    pub fn apply(&self, name: &str, saved: &mut ConnectionSettings, environment: &Environment) -> Result<(), Problem> {
        if let Some(id) = &self.preset {
            let preset = filled_in(id).map(|id| find_preset(&id.to_ascii_lowercase())).transpose()?;
            saved.preset = preset.map(|preset| preset.id.to_owned());
        }
        if let Some(typed) = &self.endpoint {
            let preset = preset::named(saved.preset.as_deref().unwrap_or(name)).unwrap_or(&preset::GENERIC);
            filled_in(typed).map(|typed| parse_address(typed, preset)).transpose()?;
            saved.endpoint = filled_in(typed).map(|typed| unquoted(typed).to_owned());
        }
        if let Some(typed) = &self.discovery_file {
            let path = filled_in(typed).map(|typed| environment.typed_path(typed));
            saved.discovery_file = path.map(|path| path.to_string_lossy().into_owned());
        }
        if let Some(title) = &self.title {
            saved.title = filled_in(title).map(|title| excerpt(title, 80));
        }
        self.guards.apply(name, saved, environment)
    }
}
