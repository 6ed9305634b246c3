use super::context::{Context, Exit};
use crate::manage::{self, Removed};

#[derive(clap::Args)]
pub struct RemoveArgs {
    /// A saved connection or a preset
    pub name: String,
}

pub fn run(context: &Context, RemoveArgs { name }: RemoveArgs) -> Exit {
    let Removed { entries, notes } = manage::remove(&context.environment, &name)?;
    context.done([vec![format!("Removed {name}.")], entries.notes, entries.after].concat().join(" "), &notes)
}
