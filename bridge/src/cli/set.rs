use super::changes::Changes;
use super::{Context, Outcome, warn};
use crate::clients::Setup;
use crate::connection::settings::Settings;

#[derive(clap::Args)]
pub struct Args {
    /// A saved connection or a preset
    name: String,
    #[command(flatten)]
    changes: Changes,
}

pub fn run(context: &Context, Args { name, changes }: Args) -> Outcome {
    let (before, after) = Settings::update(&context.home, |settings| {
        let saved = settings.connection_mut(&name)?;
        let before = saved.clone();
        changes.apply(&name, saved, &context.environment)?;
        Ok((before, saved.clone()))
    })?;
    if after.token_saved_at.is_some() && before.endpoint != after.endpoint {
        warn(format!(
            "The saved token now goes to the new address. To prevent that, run `footbridge token clear {name}`."
        ));
    }
    if after.endpoint.is_some() && after.discovery_file.is_some() {
        warn("The saved address is used, so the discovery file is not read. Clear the address with --endpoint \"\".");
    }
    if let Some(problem) = Setup::new(&context.environment).bypassed_guards(&name) {
        warn(problem.to_string());
    }
    context.done(format!("Saved {name}. Running bridges follow at once."))
}
