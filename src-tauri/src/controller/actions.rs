//! What the user asks for. Each change ends with a refresh, so the window is up to date when it hears "done".

use std::path::Path;

use footbridge::internal::{
    Access, Connection, ConnectionSettings, GENERIC, Overrides, PRESETS, Problem, ProblemKind, Settings, Token,
    clear_activity, masked, parse_address, write_bundle,
};

use super::adding::required_local_secret;
use super::describe::shown_address;
use super::{Controller, locked};
use crate::view::{self, Action, Field, Step};

impl Controller {
    pub fn act(&self, name: &str, action: Action) -> Result<(), Problem> {
        let outcome = self.carry_out(name, action);
        self.refresh();
        outcome
    }

    fn carry_out(&self, name: &str, action: Action) -> Result<(), Problem> {
        match action {
            Action::Adopt => self.adopt(name),
            Action::Remove => self.bridge.run(&["remove"], name).map(drop),
            Action::Recheck => {
                self.recheck(name, true);
                Ok(())
            }
            Action::Connect { target, force } => self.connect(name, &target, force),
            Action::Disconnect { target } => self.disconnect(name, &target),
            Action::Direct { on } => self.set_direct(name, on),
            Action::Override { field, value } => self.set_override(name, field, value.trim()),
            Action::SetToken { token } => self.bridge.set_token(name, &Token::parse(&token)?),
            Action::UseLocalSecret => {
                self.bridge.set_token(name, &required_local_secret(self.connection(name)?.preset)?)
            }
            Action::ClearToken => self.bridge.run(&["token", "clear"], name).map(drop),
            Action::Trust { fingerprint } => self.bridge.run(&["trust", "--fingerprint", &fingerprint], name).map(drop),
            Action::Distrust => self.change(name, |saved| saved.trusted_certificate = None),
            Action::Access { level } => self.change(name, |saved| {
                saved.access = match level {
                    view::Access::Full => Access::Full,
                    view::Access::NoDeletes => Access::NoDeletes,
                    view::Access::ReadOnly => Access::ReadOnly,
                }
            }),
            Action::Tool { tool, allowed } => self.switch_tool(name, &tool, allowed),
            Action::ResetTools => self.change(name, |saved| (saved.allow_tools, saved.deny_tools) = Default::default()),
            Action::CallsPerMinute { calls } => self.change(name, |saved| saved.calls_per_minute = calls),
            Action::JobAfter { seconds } => self.change(name, |saved| saved.job_after_seconds = seconds),
            Action::Record { on } => self.change(name, |saved| saved.activity_off = !on),
            Action::ClearActivity => clear_activity(&self.home, name),
        }
    }

    pub(super) fn change(&self, name: &str, change: impl FnOnce(&mut ConnectionSettings)) -> Result<(), Problem> {
        Settings::update(&self.home, |settings| settings.connection_mut(name).map(change))
    }

    /// Says what a value being typed would mean. Contacts nothing.
    pub fn check(&self, preset: Option<&str>, field: Field, typed: &str) -> Result<String, Problem> {
        let preset = PRESETS.iter().find(|known| Some(known.id) == preset).unwrap_or(&GENERIC);
        if let Field::Address = field {
            return Ok(format!("Footbridge will use {}", masked(&parse_address(typed, preset)?)));
        }
        let file = Overrides { discovery_file: Some(typed.to_owned()), endpoint: None };
        match Connection::resolve(None, &file, &Settings::default(), &self.environment)?.locate() {
            Ok(location) => Ok(format!("It points to {}", masked(&location.url))),
            Err(problem) if problem.kind == ProblemKind::NotRunning => {
                Ok("There is no such file now. Footbridge will wait for the app to write it.".to_owned())
            }
            Err(problem) => {
                Err(Problem { next_step: "A discovery file is usually named server.json.".into(), ..problem })
            }
        }
    }

    fn set_override(&self, name: &str, field: Field, typed: &str) -> Result<(), Problem> {
        let typed = Some(typed).filter(|typed| !typed.is_empty());
        let preset = self.connection(name)?.preset;
        typed.map(|typed| self.check(Some(preset.id), field, typed)).transpose()?;
        self.change(name, |saved| match field {
            // The window shows an address with its secrets masked; saving that back must not lose them.
            Field::Address if typed == saved.endpoint.as_deref().map(|it| shown_address(it, preset)).as_deref() => {}
            Field::Address => saved.endpoint = typed.map(str::to_owned),
            Field::DiscoveryFile => {
                saved.discovery_file = typed.map(|typed| self.environment.typed_path(typed).display().to_string());
                // An address would take precedence, and the user has just asked for the file.
                saved.endpoint.take_if(|_| typed.is_some());
            }
        })
    }

    fn recheck(&self, name: &str, visibly: bool) {
        if let Some(monitor) = locked(&self.state).monitors.get(name) {
            monitor.recheck(visibly);
        }
    }

    pub fn test(&self, name: &str, report: impl FnMut(Step)) -> Result<(), Problem> {
        let outcome = self.bridge.doctor(name, report);
        if let Some(monitor) = locked(&self.state).monitors.get(name) {
            monitor.tested(outcome.clone());
        }
        outcome.map(drop)
    }

    pub fn fingerprint(&self, name: &str) -> Result<String, Problem> {
        self.bridge.fingerprint(name)
    }

    /// Returns what to tell the user.
    pub fn save_extension(&self, name: &str, file: &Path) -> Result<String, Problem> {
        let notes = write_bundle(name, &self.environment, self.bridge.program(), file)?;
        Ok(format!("Saved as {}. {}", file.display(), notes.join(" ")))
    }

    pub fn set_start_at_login(&self, on: bool) -> Result<(), Problem> {
        let outcome = self.desktop.set_start_at_login(on);
        self.show_again();
        outcome
    }

    pub fn set_keep_set_up(&self, on: bool) -> Result<(), Problem> {
        Settings::update(&self.home, |settings| {
            settings.keep_claude_set_up = on;
            Ok(())
        })?;
        self.refresh();
        Ok(())
    }
}
