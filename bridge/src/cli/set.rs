use super::context::{Context, Exit};
use super::edits::EditFlags;
use crate::manage;

#[derive(clap::Args)]
pub struct SetArgs {
    /// A saved connection or a preset
    pub name: String,
    #[command(flatten)]
    flags: EditFlags,
}

pub fn run(context: &Context, SetArgs { name, flags }: SetArgs) -> Exit {
    let notes = manage::change(&context.environment, &name, &flags.edits()?)?;
    context.done(format!("Saved {name}. Running bridges follow at once."), &notes)
}
