use super::changes::Changes;
use super::{Context, Outcome, warn};
use crate::store::settings::Settings;

#[derive(clap::Args)]
pub struct Args {
    /// A saved connection or a preset
    name: String,
    #[command(flatten)]
    changes: Changes,
}

pub fn run(context: &Context, Args { name, changes }: Args) -> Outcome {
    let has_both = Settings::update(&context.home, |settings| {
        let saved = settings.connection_mut(&name)?;
        changes.apply(&name, saved, &context.environment)?;
        Ok(saved.endpoint.is_some() && saved.discovery_file.is_some())
    })?;
    if has_both {
        warn("The saved address is used, so the discovery file is not read. Clear the address with --endpoint \"\".");
    }
    context.done(format!("Saved {name}. Running bridges follow at once."))
}
