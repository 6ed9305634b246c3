//! Finding apps and saving them.

use std::path::PathBuf;

use footbridge::internal::{
    Connection, ConnectionSettings, Discovered, Finder, GENERIC, PRESETS, Preset, Problem, ProblemKind, Settings,
    Token, TokenNeed, discover_apps, find_local_secret, parse_address, suggest_name,
};

use super::{Controller, locked};
use crate::view::NewApp;

/// A running app that is not saved yet, and the name it would be saved under.
#[derive(Clone)]
pub struct Found {
    pub name: String,
    pub app: Discovered,
}

/// Keeps an app out of sight while it is being added, however that ends.
struct Arrival<'a>(&'a Controller, String);

impl Drop for Arrival<'_> {
    fn drop(&mut self) {
        locked(&self.0.state).arriving.remove(&self.1);
    }
}

impl Controller {
    pub(super) fn find_apps(&self, settings: &Settings) -> Vec<Found> {
        let saved: Vec<Connection> = settings
            .connections
            .keys()
            .filter_map(|name| Connection::named(name, settings, &self.environment).ok())
            .collect();
        let mut found: Vec<Found> = Vec::new();
        for app in discover_apps(&self.environment) {
            if !saved.iter().any(|connection| is_for(connection, &app)) {
                let name = free_name(&app.title, app.preset, settings, |name| found.iter().any(|it| it.name == name));
                found.push(Found { name, app });
            }
        }
        found
    }

    /// Saves the app if it was only found, and sets Claude Code up.
    pub(super) fn adopt(&self, name: &str) -> Result<(), Problem> {
        let found = locked(&self.state).found.iter().find(|found| found.name == name).cloned();
        let save = |Found { app, .. }| {
            let connection = match app.preset {
                Some(preset) => ConnectionSettings { preset: Some(preset.id.to_owned()), ..Default::default() },
                None => {
                    ConnectionSettings { title: Some(app.title), published_in: Some(app.folder), ..Default::default() }
                }
            };
            Settings::update(&self.home, |settings| self.admit(settings, name, connection))
        };
        let _arrival = found.map(save).transpose()?;
        self.welcome(name, true);
        Ok(())
    }

    pub fn add(&self, new: &NewApp) -> Result<(), Problem> {
        let preset = PRESETS.iter().find(|preset| Some(preset.id) == new.preset.as_deref());
        let (title, address) = (new.title.trim(), new.address.trim());
        if !address.is_empty() || preset.is_none() {
            parse_address(address, preset.unwrap_or(&GENERIC))?;
        }
        let token = match preset {
            Some(preset) if new.local_secret => Some(required_local_secret(preset)?),
            _ if new.token.trim().is_empty() && preset.is_none_or(|preset| preset.token != TokenNeed::Required) => None,
            _ => Some(Token::parse(&new.token)?),
        };
        let connection = ConnectionSettings {
            preset: preset.map(|preset| preset.id.to_owned()),
            title: Some(title.to_owned()).filter(|title| !title.is_empty()),
            endpoint: Some(address.to_owned()).filter(|address| !address.is_empty()),
            ..Default::default()
        };
        let (name, arrival) = Settings::update(&self.home, |settings| {
            let same = |saved: &ConnectionSettings| {
                (&saved.preset, &saved.title, &saved.endpoint)
                    == (&connection.preset, &connection.title, &connection.endpoint)
            };
            if let Some((name, _)) = settings.connections.iter().find(|(_, saved)| same(saved)) {
                return Ok((name.clone(), None));
            }
            let name = free_name(title, preset, settings, |_| false);
            self.admit(settings, &name, connection).map(|arrival| (name, Some(arrival)))
        })?;
        if let Some(token) = token {
            // The form stays open on a failure, so leave nothing half-made behind it.
            self.bridge.set_token(&name, &token).inspect_err(|_| {
                if arrival.is_some() {
                    let _ = Settings::update(&self.home, |settings| Ok(settings.connections.remove(&name)));
                }
            })?;
        }
        self.welcome(&name, new.connect);
        self.refresh();
        Ok(())
    }

    fn admit(
        &self,
        settings: &mut Settings,
        name: &str,
        connection: ConnectionSettings,
    ) -> Result<Arrival<'_>, Problem> {
        settings.add_connection(name, connection)?;
        locked(&self.state).arriving.insert(name.to_owned());
        Ok(Arrival(self, name.to_owned()))
    }

    /// Turns the window to a newly saved app. If Claude Code cannot be set up, its row there says why.
    fn welcome(&self, name: &str, connect: bool) {
        if connect {
            self.connect_claude_code(name);
        }
        // Under one lock, so that the window learns of the app and is turned to it at the same moment.
        let mut state = locked(&self.state);
        state.arriving.remove(name);
        self.attend(name);
    }
}

fn is_for(connection: &Connection, app: &Discovered) -> bool {
    let folder = connection.saved.published_in.as_deref().or(connection.preset.published_in);
    folder == Some(&app.folder)
        || matches!(&connection.finder, Some((Finder::DiscoveryFile(file), _)) if *file == app.file)
}

/// A preset's name would bring the preset with it, so only that preset may have it.
fn free_name(title: &str, preset: Option<&Preset>, settings: &Settings, is_promised: impl Fn(&str) -> bool) -> String {
    suggest_name(preset.map_or(title, |preset| preset.id), |name| {
        is_promised(name)
            || settings.connections.keys().any(|taken| taken.eq_ignore_ascii_case(name))
            || (preset.is_none() && PRESETS.iter().any(|preset| preset.id == name))
    })
}

pub fn local_secret(preset: &Preset) -> Option<Token> {
    // The secret has a fixed place outside the home folder. Tests of a development build give it another root.
    let root = std::env::var_os("FOOTBRIDGE_TEST_ROOT").filter(|_| cfg!(debug_assertions));
    find_local_secret(preset, &root.map_or_else(|| "/".into(), PathBuf::from))
}

pub fn required_local_secret(preset: &Preset) -> Result<Token, Problem> {
    local_secret(preset).ok_or_else(|| {
        let sentence = format!("{} has no local secret on this computer.", preset.title);
        Problem::new(ProblemKind::BadToken, sentence, preset.token_hint)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_app_never_takes_the_name_of_a_preset_or_of_another_app() {
        let mut settings = Settings::default();
        settings.add_connection("Notes", ConnectionSettings::default()).unwrap();
        let indigo = PRESETS.iter().find(|preset| preset.id == "indigo");
        assert_eq!(free_name("", indigo, &settings, |_| false), "indigo");
        assert_eq!(free_name("Indigo", None, &settings, |_| false), "indigo-2");
        assert_eq!(free_name("notes", None, &settings, |name| name == "notes-2"), "notes-3");
    }
}
