use super::changes::Changes;
use super::{Context, Outcome};
use crate::connection::settings::{ConnectionSettings, Settings};
use crate::connection::{Connection, preset};
use crate::problem::Problem;

#[derive(clap::Args)]
pub struct Args {
    /// What Claude will call the app: letters, digits, - and _
    name: String,
    #[command(flatten)]
    changes: Changes,
}

pub fn run(context: &Context, Args { name, changes }: Args) -> Outcome {
    // "Indigo" means the preset as much as "indigo" does.
    let preset = preset::named(&name.to_ascii_lowercase()).filter(|preset| preset.id != name);
    let mut connection = ConnectionSettings { preset: preset.map(|preset| preset.id.to_owned()), ..Default::default() };
    changes.apply(&name, &mut connection, &context.environment)?;
    Settings::update(&context.home, |settings| {
        settings.add_connection(&name, connection)?;
        let finder = Connection::named(&name, settings, &context.environment)?.finder;
        finder.map(drop).ok_or_else(|| Problem::no_address(&name))
    })?;
    context.done(format!("Added {name}. To set Claude Code up, run `footbridge install {name}`."))
}
