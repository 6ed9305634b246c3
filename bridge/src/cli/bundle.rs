use super::context::{Context, Exit};
use super::install::this_program;
use super::output::{print_json, say};
use crate::clients::write_bundle;

#[derive(clap::Args)]
pub struct BundleArgs {
    /// A saved connection or a preset
    pub name: String,
    /// Where to write it [default: NAME.mcpb]
    #[arg(short, long, value_name = "FILE.mcpb")]
    output: Option<String>,
}

pub fn run(context: &Context, BundleArgs { name, output }: BundleArgs) -> Exit {
    let output = context.environment.typed_path(&output.unwrap_or_else(|| format!("{name}.mcpb")));
    let notes = write_bundle(&name, &context.environment, &this_program()?, &output)?;
    let path = output.display().to_string();
    let message = format!("Wrote {path}.");
    if context.json {
        print_json(&serde_json::json!({ "message": message, "path": path, "notes": notes }));
    } else {
        [message].iter().chain(&notes).for_each(say);
    }
    Ok(0)
}
