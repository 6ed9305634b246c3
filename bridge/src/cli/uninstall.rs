use super::install::{Args, report};
use super::{Context, Outcome};
use crate::clients::{Client, Scopes, Setup, Uninstall};

pub fn run(context: &Context, args: Args) -> Outcome {
    let (setup, client) = (Setup::new(&context.environment), Client::named(&args.client)?);
    let scopes = args.scope(context).map_or(Scopes::AllButProjects, Scopes::Only);
    let request = Uninstall { name: args.name, client: Some(client), scopes, force: args.force };
    let plan = if args.dry_run { setup.plan_uninstall(&request)? } else { setup.uninstall(&request)? };
    let done = match plan.changes.is_empty() {
        true => format!("Footbridge found no entry of its own for {} to take out of {}.", request.name, client.title),
        false => format!("Took {} out of {}.", request.name, client.title),
    };
    report(context, &plan, args.dry_run, done)
}
