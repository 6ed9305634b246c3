use super::context::{Context, Exit};
use super::install::{InstallArgs, report};
use crate::clients::{self, Client, Scopes, Uninstall};

pub fn run(context: &Context, args: InstallArgs) -> Exit {
    let (environment, client) = (&context.environment, Client::named(&args.client)?);
    let scopes = args.scope(context).map_or(Scopes::AllButProjects, Scopes::Only);
    let request = Uninstall { name: args.name, client: Some(client), scopes, force: args.force };
    let plan = if args.dry_run {
        clients::plan_uninstall(environment, &request)?
    } else {
        clients::uninstall(environment, &request)?
    };
    let done = match plan.changes.is_empty() {
        true => format!("Footbridge found no entry of its own for {} to take out of {}.", request.name, client.title),
        false => format!("Took {} out of {}.", request.name, client.title),
    };
    report(context, &plan, args.dry_run, done)
}
