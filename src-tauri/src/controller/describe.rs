//! Puts a connection and what is known of it into the window's words.

use footbridge::internal::SETTINGS;
use footbridge::internal::finding::FoundBy;
use footbridge::internal::health::foremost;
use footbridge::internal::manage::shown_address;
use footbridge::internal::{
    AppProblem, Challenges, Connection, Environment, Finder, Home, Location, PRESETS, Preset, Problem, SignInNeed,
    Source, SystemProblem, TokenNeed, TokenOrigin, TokenSource, masked,
};

use super::adding::local_secret;
use super::followed::Followed;
use super::found::Found;
use super::readiness;
use super::survey::Side;
use crate::view::{App, Button, Effective, Light, Permissions, PresetCard, ProblemView, Status, TokenInfo};

pub fn saved_app(environment: &Environment, followed: &Followed, side: Side) -> App {
    let (connection, verdict) = (&followed.connection, followed.verdict());
    let own = connection.check_unpaused().err().or(verdict.clone().and_then(Result::err));
    let to_app = readiness::to_app(own.as_ref().map(Err).or(verdict.map(|_| Ok(()))));
    let problem = foremost(own.clone(), side.concern);
    let Light { status, label } = match &problem {
        Some(concern) if problem != own => readiness::light_of(concern),
        _ => readiness::overall(&to_app, &side.light),
    };
    let (to_claude, to_app) = match own {
        // An outdated bridge is a break on Claude's side, and says nothing of the app.
        Some(Problem::System(SystemProblem::OutdatedBridge)) => {
            (to_app, readiness::to_app(followed.own_verdict().as_ref().map(|it| it.as_ref().copied())))
        }
        _ => (side.light, to_app),
    };
    let (saved, location) = (&connection.saved, connection.locate().ok());
    let (address, discovery_file) = in_effect(connection, location.as_ref());
    App {
        name: connection.name().unwrap_or_default().to_owned(),
        title: connection.title().to_owned(),
        preset: Some(connection.preset.id.to_owned()),
        category: connection.preset.category,
        icon: None,
        questions: connection.preset.questions.iter().map(|it| it.replace("{app}", connection.title())).collect(),
        last_call: None,
        is_first_call: false,
        saved: true,
        is_paused: connection.is_paused,
        settings: SETTINGS.iter().map(|setting| (setting.name.to_owned(), (setting.get)(saved))).collect(),
        status,
        label,
        problem: problem.map(|problem| problem_view(problem, location.as_ref())),
        version: location.as_ref().and_then(|location| location.published.as_ref()?.version.clone()),
        tool_count: followed.tool_count,
        address,
        discovery_file,
        saved_address: saved
            .endpoint
            .as_deref()
            .map(|typed| shown_address(typed, connection.preset))
            .unwrap_or_default(),
        saved_discovery_file: saved.discovery_file.clone().unwrap_or_default(),
        token: TokenInfo {
            saved: saved.token_saved_at.is_some(),
            summary: token_summary(connection, location.as_ref(), to_app.status),
            hint: connection.preset.token_hint.to_owned(),
            word: connection.preset.token_word.to_owned(),
            can_sign_in: location.as_ref().is_some_and(|at| can_sign_in(environment, connection, at)),
            local_secret: local_secret(environment, connection.preset).is_some(),
            signed_in: location
                .as_ref()
                .is_some_and(|it| matches!(it.token, TokenSource::SignIn { has_ended: false, .. })),
            shortfall: location.as_ref().and_then(|location| shortfall(environment, connection, location)),
        },
        trusted: saved.trusted_certificate.clone(),
        rules: Permissions {
            exceptions: saved.allow_tools.len() + saved.deny_tools.len() + saved.action_rules().count(),
            only: saved.only_tools.as_ref().map(Vec::len),
        },
        has_fallback: connection.preset.default_address.or(connection.preset.published_in).is_some()
            || saved.published_in.is_some()
            || (saved.endpoint.is_some() && saved.discovery_file.is_some()),
        tools_revision: String::new(),
        new_tools: 0,
        taken_over: Vec::new(),
        to_app,
        to_claude,
        clients: side.rows,
        others: side.others,
        used_by: side.used_by,
    }
}

/// Its preset says so, or the app has named a place for it.
fn can_sign_in(environment: &Environment, app: &Connection, location: &Location) -> bool {
    let challenges = || Challenges::of(&Home::of(environment), app.name().unwrap_or_default(), &location.url).read();
    app.preset.sign_in.is_some()
        || app.preset.offers_sign_in
        || app.saved.sign_in.is_some()
        || challenges().resource_metadata.is_some()
}

fn shortfall(environment: &Environment, app: &Connection, location: &Location) -> Option<ProblemView> {
    let TokenSource::SignIn { name, has_ended: false, .. } = &location.token else { return None };
    let (wanted, origin) = (
        Challenges::of(&Home::of(environment), name, &location.url).read(),
        TokenOrigin::SignIn(SignInNeed::MoreAccess),
    );
    wanted
        .is_step_up()
        .then(|| Problem::from(AppProblem::TokenRejected { app: app.facts(), was_sent: true, origin }).into())
}

fn problem_view(problem: Problem, location: Option<&Location>) -> ProblemView {
    let overrides_published = location.is_some_and(|Location { token, published, .. }| {
        matches!(token, TokenSource::Keychain { .. }) && published.as_ref().is_some_and(|it| it.token.is_some())
    });
    match ProblemView::from(problem) {
        view @ ProblemView { remedy: Button::Token, .. } if overrides_published => ProblemView {
            next_step: "The token that you saved takes the place of the app's own. Remove it to use the app's.".into(),
            remedy: Button::RemoveToken,
            otherwise: Some(Button::Token),
            ..view
        },
        view => view,
    }
}

/// A saved connection that cannot be resolved, such as one with a preset from a newer version.
pub fn unusable_app(name: &str, problem: Problem) -> App {
    App {
        saved: true,
        problem: Some(problem.into()),
        ..bare_app(name, name, Light::new(Status::Attention, "Needs attention"))
    }
}

pub fn found_app(Found { name, offer }: &Found) -> App {
    App {
        version: offer.discovered.as_ref().and_then(|app| app.published.version.clone()),
        address: (offer.found_by == FoundBy::Network)
            .then(|| Effective { value: offer.address.clone(), source: "on your network".into() }),
        category: offer.known_preset().map(|preset| preset.category).unwrap_or_default(),
        ..bare_app(name, &offer.title, Light::new(Status::Found, "Found, not set up"))
    }
}

fn bare_app(name: &str, title: &str, light: Light) -> App {
    let (name, title, Light { status, label }) = (name.to_owned(), title.to_owned(), light.clone());
    App {
        name,
        title,
        status,
        label,
        to_app: light,
        to_claude: Light::new(Status::NotConnected, "Not connected"),
        ..App::default()
    }
}

pub fn presets(environment: &Environment) -> Vec<PresetCard> {
    let describe = |preset: &Preset| PresetCard {
        id: preset.id.to_owned(),
        title: preset.title.to_owned(),
        hint: format!("{}.", preset.how_to_start.replace("{app}", preset.title)),
        category: preset.category,
        token_word: preset.token_word.to_owned(),
        announces: preset.published_in.is_some(),
        address: preset.default_address.map(str::to_owned),
        needs_token: preset.token == TokenNeed::Required,
        takes_token: preset.token != TokenNeed::None && preset.published_in.is_none(),
        signs_in: preset.sign_in.is_some() || preset.offers_sign_in,
        token_hint: preset.token_hint.to_owned(),
        local_secret: local_secret(environment, preset).is_some(),
    };
    let mut cards: Vec<_> = PRESETS.iter().map(describe).collect();
    cards.sort_by_cached_key(|card| card.title.to_lowercase());
    cards
}

/// The address and the discovery file in effect.
fn in_effect(connection: &Connection, location: Option<&Location>) -> (Option<Effective>, Option<Effective>) {
    let Some((finder, source)) = &connection.finder else { return (None, None) };
    let source = match source {
        Source::Flag | Source::Environment => "from an environment variable",
        Source::Saved => "set by you",
        Source::Default => "the default",
    };
    let effective = |value: String, source: &str| Effective { value, source: source.to_owned() };
    let address = |source| location.map(|location| effective(masked(&location.url), source));
    match finder {
        Finder::Address(_) => (address(source), None),
        Finder::DiscoveryFile(file) => {
            (address("from the discovery file"), Some(effective(file.display().to_string(), source)))
        }
    }
}

fn token_summary(connection: &Connection, location: Option<&Location>, status: Status) -> String {
    if let Some(variable) = connection.token_variable() {
        return format!("From the {variable} environment variable");
    }
    match location {
        Some(Location { token: TokenSource::SignIn { .. }, .. }) => "Not needed while you sign in",
        _ if connection.saved.token_saved_at.is_some() => "Saved in your keychain",
        Some(Location { token: TokenSource::Published(_), .. }) => "Needed, and read from the app automatically",
        None if matches!(connection.finder, Some((Finder::DiscoveryFile(_), _))) => "Read from the app, if it has one",
        _ if status == Status::Ready => "Not needed",
        _ if connection.preset.token == TokenNeed::Required => "Needed, and not set yet",
        _ => "None set",
    }
    .to_owned()
}
