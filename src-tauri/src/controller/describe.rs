//! Puts a connection and what is known of it into the window's words.

use footbridge::internal::manage::shown_address;
use footbridge::internal::{
    Connection, Finder, Location, PRESETS, Preset, Problem, ProblemKind, Source, TokenNeed, TokenSource, masked,
};

use super::found::Found;
use super::health::Health;
use super::local_secret::local_secret;
use crate::view::{App, Effective, Permissions, PresetCard, Status, TokenInfo};

pub fn saved_app(name: &str, connection: &Connection, health: &Health) -> App {
    let (status, problem) = match &health.verdict {
        None => (Status::Checking, None),
        Some(Ok(_)) => (Status::Ready, None),
        Some(Err(problem)) if problem.kind() == ProblemKind::NotRunning => (Status::NotRunning, Some(problem)),
        Some(Err(problem)) => (Status::Attention, Some(problem)),
    };
    let (saved, location) = (&connection.saved, connection.locate().ok());
    let (address, discovery_file) = in_effect(connection, location.as_ref());
    App {
        name: name.to_owned(),
        title: connection.title().to_owned(),
        preset: Some(connection.preset.id.to_owned()),
        saved: true,
        status,
        label: status.label().to_owned(),
        failure: problem.cloned().map(Into::into),
        version: location.as_ref().and_then(|location| location.published.as_ref()?.version.clone()),
        tool_count: health.verdict.clone().and_then(Result::ok).flatten(),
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
            summary: token_summary(connection, location.as_ref(), status),
            hint: connection.preset.token_hint.to_owned(),
            local_secret: local_secret(connection.preset).is_some(),
        },
        trusted: saved.trusted_certificate.clone(),
        rules: Permissions {
            access: saved.access.into(),
            exceptions: saved.allow_tools.len() + saved.deny_tools.len(),
            calls_per_minute: saved.calls_per_minute,
            job_after: saved.job_after_seconds,
            record: !saved.activity_off,
        },
        ..App::default()
    }
}

/// A saved connection that cannot be resolved, such as one with a preset from a newer version.
pub fn unusable_app(name: &str, problem: Problem) -> App {
    App { saved: true, failure: Some(problem.into()), ..bare_app(name, name, Status::Attention) }
}

pub fn found_app(found: &Found) -> App {
    App { version: found.app.published.version.clone(), ..bare_app(&found.name, &found.app.title, Status::Found) }
}

fn bare_app(name: &str, title: &str, status: Status) -> App {
    App { name: name.to_owned(), title: title.to_owned(), status, label: status.label().to_owned(), ..App::default() }
}

pub fn presets() -> Vec<PresetCard> {
    let describe = |preset: &Preset| PresetCard {
        id: preset.id.to_owned(),
        title: preset.title.to_owned(),
        hint: format!("{}.", preset.how_to_start.replace("{app}", preset.title)),
        announces: preset.published_in.is_some(),
        address: preset.default_address.map(str::to_owned),
        needs_token: preset.token == TokenNeed::Required,
        token_hint: preset.token_hint.to_owned(),
        local_secret: local_secret(preset).is_some(),
    };
    PRESETS.iter().map(describe).collect()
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
        _ if connection.saved.token_saved_at.is_some() => "Saved in your keychain",
        Some(Location { token: TokenSource::Published(_), .. }) => "Needed, and read from the app automatically",
        None if matches!(connection.finder, Some((Finder::DiscoveryFile(_), _))) => "Read from the app, if it has one",
        _ if status == Status::Ready => "Not needed",
        _ if connection.preset.token == TokenNeed::Required => "Needed, and not set yet",
        _ => "None set",
    }
    .to_owned()
}
