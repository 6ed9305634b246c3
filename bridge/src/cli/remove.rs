use super::{Context, Outcome, token};
use crate::activity;
use crate::clients::{Scopes, Setup, Uninstall};
use crate::connection::settings::Settings;

#[derive(clap::Args)]
pub struct Args {
    /// A saved connection or a preset
    name: String,
}

pub fn run(context: &Context, Args { name }: Args) -> Outcome {
    // The settings go last: while they are there, a removal that failed half-way can be run again.
    let saved = Settings::load(&context.home)?.connection_mut(&name)?.clone();
    let everywhere = Uninstall { name: name.clone(), client: None, scopes: Scopes::All, force: false };
    let entries = Setup::new(&context.environment).uninstall(&everywhere)?;
    if saved.token_saved_at.is_some() {
        token::clear(context, &name)?;
    }
    activity::forget(&context.home, &name)?;
    crate::connection::cache::forget(&context.home, &name);
    Settings::update(&context.home, |settings| Ok(settings.connections.remove(&name)))?;
    context.done([vec![format!("Removed {name}.")], entries.notes, entries.after].concat().join(" "))
}
