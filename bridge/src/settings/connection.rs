//! A connection, as flags, variables, settings and its preset add up.

use std::path::PathBuf;

use url::Url;

use super::address::parse_address;
use super::preset::{self, Preset};
use super::store::{ConnectionSettings, Settings};
use super::{discovery, names, title};
use crate::net::peer::Peer;
use crate::net::tunnel;
use crate::problem::AppProblem;
use crate::problem::{AppFacts, CallProblem, Problem, TokenError, TokenOrigin};
use crate::secrets::token::Token;
use crate::system::environment::{Environment, filled_in};
use crate::system::home::Home;

/// Where a value in effect came from, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Flag,
    Environment,
    Saved,
    /// The preset's, or the place where the app was found.
    Default,
}

/// The flags given to `serve`.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub endpoint: Option<String>,
    pub discovery_file: Option<String>,
}

/// How the app is found.
#[derive(Clone, Debug, PartialEq)]
pub enum Finder {
    /// As typed. It may hold a secret: show `masked(&location.url)` instead.
    Address(String),
    DiscoveryFile(PathBuf),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Connection {
    name: Option<String>,
    /// `None` unless it is saved.
    title: Option<String>,
    pub preset: &'static Preset,
    pub saved: ConnectionSettings,
    /// False for a preset that was never saved, or a bare address.
    pub is_saved: bool,
    pub is_paused: bool,
    /// `None` if nothing says where the app is.
    pub finder: Option<(Finder, Source)>,
    /// The folder of the tray app's sockets, on a system that may keep the bridge off the local network.
    tunnels: Option<PathBuf>,
    /// The finder's address, parsed once rather than for every request.
    pub(super) url: Option<Url>,
    pub(super) token_variable: Option<(String, Result<Token, TokenError>)>,
}

impl Connection {
    /// `name` is a saved connection or a preset; without one, the overrides describe a plain MCP endpoint.
    pub fn resolve(
        name: Option<&str>,
        flags: &Overrides,
        settings: &Settings,
        environment: &Environment,
    ) -> Result<Self, Problem> {
        name.map(names::check_name).transpose()?;
        let name = name.map(|name| settings.canonical_name(name));
        let saved = name.and_then(|name| settings.connections.get(name));
        let chosen_preset = match saved {
            Some(saved) => saved.preset.as_deref(),
            // An extension for Claude Desktop may run where its connection was never saved.
            None => environment.variable("FOOTBRIDGE_PRESET").or(name.filter(|name| preset::named(name).is_some())),
        };
        let preset = chosen_preset.map_or(Ok(&preset::GENERIC), preset::find)?;
        let variable = |setting: &str| {
            let names =
                ["FOOTBRIDGE"].into_iter().chain(preset.variable_prefix).map(|prefix| format!("{prefix}_{setting}"));
            names.filter_map(|name| Some((environment.variable(&name)?, name))).next()
        };
        let is_saved = saved.is_some();
        let is_known = is_saved || chosen_preset.is_some();
        let saved = saved.cloned().unwrap_or_default();
        let default_file = saved.published_in.as_deref().or(preset.published_in).map(|folder| {
            Finder::DiscoveryFile(environment.local_data_folder().join(folder).join(discovery::FILE_NAME))
        });
        let either = |endpoint: Option<&str>, file: Option<&str>| {
            let address = endpoint.and_then(filled_in).map(|typed| Finder::Address(typed.to_owned()));
            address.or_else(|| Some(Finder::DiscoveryFile(environment.typed_path(filled_in(file?)?))))
        };
        let value_of = |setting: &str| variable(setting).map(|(value, _)| value);
        let finder = [
            (either(flags.endpoint.as_deref(), flags.discovery_file.as_deref()), Source::Flag),
            (either(value_of("ENDPOINT"), value_of("DISCOVERY_FILE")), Source::Environment),
            (either(saved.endpoint.as_deref(), saved.discovery_file.as_deref()), Source::Saved),
            (default_file.or_else(|| either(preset.default_address, None)), Source::Default),
        ]
        .into_iter()
        .find_map(|(finder, source)| Some((finder?, source)));
        if let Some(name) = name.filter(|_| !is_known && finder.is_none()) {
            return Err(Problem::unknown_connection(name));
        }
        let token_variable = variable("TOKEN").map(|(value, name)| (name, Token::read(value)));
        let url = match &finder {
            Some((Finder::Address(typed), _)) => parse_address(typed, preset).ok(),
            _ => None,
        };
        let title = name.and_then(|name| title::of(settings, name));
        let is_paused = saved.paused.unwrap_or(settings.paused);
        Ok(Self {
            name: name.map(str::to_owned),
            title,
            is_paused,
            preset,
            saved,
            is_saved,
            finder,
            tunnels: tunnel::folder(environment),
            url,
            token_variable,
        })
    }

    /// A saved connection or a preset, without flags.
    pub fn named(name: &str, settings: &Settings, environment: &Environment) -> Result<Self, Problem> {
        Self::resolve(Some(name), &Overrides::default(), settings, environment)
    }

    /// A saved connection or a preset, as the settings file has it: one that a client can name without any variable.
    pub fn listed(name: &str, environment: &Environment) -> Result<Self, Problem> {
        let settings = Settings::load(&Home::of(environment))?;
        names::check_name(name)?;
        settings.check_listed(name)?;
        Self::named(name, &settings, environment)
    }

    /// Stands in for a connection that could not be resolved, so that there is still something to call the app.
    pub fn unresolved(name: Option<&str>) -> Self {
        let name = name.filter(|name| names::check_name(name).is_ok());
        let preset = name.and_then(preset::named).unwrap_or(&preset::GENERIC);
        let saved = ConnectionSettings::default();
        Self {
            name: name.map(str::to_owned),
            title: None,
            preset,
            saved,
            is_saved: false,
            is_paused: false,
            finder: None,
            tunnels: None,
            url: None,
            token_variable: None,
        }
    }

    pub(crate) fn tunnel_to(&self, url: &Url) -> Option<PathBuf> {
        tunnel::socket(self.tunnels.as_ref()?, url)
    }

    pub fn tunnel_route(&self) -> Option<tunnel::Route> {
        let url = self.tunnels.as_ref().and_then(|_| self.locate().ok())?.url;
        Some(tunnel::Route { socket: self.tunnel_to(&url)?, peers: self.trusted_peers(&url).unwrap_or_default(), url })
    }

    /// Who has answered at this address as the app. `None` where that is not asked: HTTPS and discovery files have a
    /// proof of their own, and a connection that is not saved has nowhere to remember it.
    pub fn trusted_peers(&self, url: &Url) -> Option<Vec<Peer>> {
        let is_asked = self.is_saved
            && url.scheme() == "http"
            && self.url.as_ref().is_some_and(|own| own.origin() == url.origin());
        is_asked.then(|| self.saved.trusted_peers.get(&url.origin().ascii_serialization()).cloned().unwrap_or_default())
    }

    pub(crate) fn titled(self, title: &str) -> Self {
        Self { title: Some(title.to_owned()), ..self }
    }

    /// The same, with a token that is not saved yet.
    pub(crate) fn with_token(self, token: Token) -> Self {
        Self { token_variable: Some((String::new(), Ok(token))), ..self }
    }

    pub(crate) fn has_name_at_home(&self, url: &Url) -> bool {
        url.domain().is_some() && url.domain() == self.saved.name_at_home.as_deref()
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The app's name as people see it.
    pub fn title(&self) -> &str {
        let own_name = self.name().filter(|_| self.preset.id == preset::GENERIC.id);
        self.title.as_deref().or(own_name).unwrap_or(self.preset.title)
    }

    /// The title, if the user chose it.
    pub fn given_title(&self) -> Option<&str> {
        self.saved.title.as_deref().and_then(filled_in).map(|_| self.title())
    }

    /// Whether the user has set anything that another way to the app would go round.
    pub fn has_limits(&self) -> bool {
        self.is_paused
            || self.saved.is_restricted()
            || self.saved.calls_per_minute.or(self.saved.job_after_seconds).is_some()
    }

    pub fn check_unpaused(&self) -> Result<(), Problem> {
        if self.is_paused { Err(CallProblem::Paused { app: self.facts() }.into()) } else { Ok(()) }
    }

    /// The variable that supplies the token, if one does.
    pub fn token_variable(&self) -> Option<&str> {
        self.token_variable.as_ref().map(|(name, _)| name.as_str())
    }

    pub(crate) fn token_from_variable(&self) -> Option<Token> {
        self.token_variable.as_ref()?.1.clone().ok()
    }

    pub fn how_to_start(&self) -> String {
        let app = if self.title() == preset::GENERIC.title { "the app" } else { self.title() };
        format!("{}, then try again.", self.preset.how_to_start.replace("{app}", app))
    }

    pub(crate) fn server_off(&self) -> Problem {
        // The app is open already.
        let mut app = self.facts();
        let rest = |verb| app.how_to_start.strip_prefix(&format!("{verb} {} and ", self.title()));
        app.how_to_start =
            rest("Open").or(rest("Start")).map_or(app.how_to_start.clone(), |rest| format!("Now {rest}"));
        AppProblem::ServerOff { app, has_page: self.preset.switch_page.is_some() }.into()
    }

    /// What a problem with this app says of it.
    pub fn facts(&self) -> Box<AppFacts> {
        Box::new(AppFacts {
            title: self.title().to_owned(),
            name: self.name.clone(),
            how_to_start: self.how_to_start(),
            token_word: self.preset.token_word.to_owned(),
            token_hint: format!("{}{}", self.preset.token_hint, self.preset.twin_advice),
            bans: self.preset.bans,
            signs_in: self.preset.sign_in.is_some() || self.preset.offers_sign_in,
            is_unknown: *self.preset == preset::GENERIC,
            twin_advice: self.preset.twin_advice.to_owned(),
        })
    }

    pub(crate) fn token_origin(&self) -> TokenOrigin {
        match self.token_variable() {
            Some(variable) => TokenOrigin::Variable(variable.to_owned()),
            None if self.is_diverted() => TokenOrigin::Diverted,
            None => TokenOrigin::Keychain,
        }
    }

    /// Whether a flag or variable leads away from the saved address, which is the one that a saved token belongs to.
    pub(super) fn is_diverted(&self) -> bool {
        let origin = |typed: &str| parse_address(typed, self.preset).ok().map(|url| url.origin());
        match (&self.saved.endpoint, &self.finder) {
            (Some(saved), Some((Finder::Address(typed), Source::Flag | Source::Environment))) => {
                origin(saved) != origin(typed)
            }
            (Some(_), Some((_, Source::Flag | Source::Environment))) => true,
            (None, Some((Finder::Address(_), Source::Flag | Source::Environment))) => {
                self.saved.discovery_file.is_some() || self.saved.published_in.is_some()
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::environment::Platform;

    fn finder(flag: Option<&str>, variables: &[(&str, &str)], saved: Option<&str>) -> (Finder, Source) {
        let mut settings = Settings::default();
        settings.connection_mut("eidograph").unwrap().endpoint = saved.map(str::to_owned);
        let flags = Overrides { endpoint: flag.map(str::to_owned), discovery_file: None };
        let environment = Environment::new(Platform::MacOs, "/Users/ada", variables);
        Connection::resolve(Some("eidograph"), &flags, &settings, &environment).unwrap().finder.unwrap()
    }

    #[test]
    fn a_flag_beats_a_variable_which_beats_a_setting_which_beats_the_preset() {
        let address = |typed: &str| Finder::Address(typed.to_owned());
        let both = [("EIDOGRAPH_ENDPOINT", "theirs"), ("FOOTBRIDGE_ENDPOINT", "ours")];
        assert_eq!(finder(Some("flag"), &both, Some("saved")), (address("flag"), Source::Flag));
        assert_eq!(finder(Some(" "), &both, Some("saved")), (address("ours"), Source::Environment));
        assert_eq!(finder(None, &both[..1], Some("saved")), (address("theirs"), Source::Environment));
        assert_eq!(finder(None, &[], Some("saved")), (address("saved"), Source::Saved));
        let published = "/Users/ada/Library/Application Support/eidograph.metaphor.projects/server.json";
        assert_eq!(finder(None, &[], None), (Finder::DiscoveryFile(published.into()), Source::Default));
    }

    #[test]
    fn a_discovery_file_from_a_stronger_source_beats_a_saved_address() {
        let (finder, source) = finder(None, &[("EIDOGRAPH_DISCOVERY_FILE", "/mnt/server.json")], Some("saved"));
        assert!(matches!(finder, Finder::DiscoveryFile(_)) && source == Source::Environment);
    }
}
