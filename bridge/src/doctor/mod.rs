//! Checking a connection link by link, up to the first that is broken. Nothing secret gets into a step.

mod step;

use std::time::Duration;

use self::step::Verdict::{Failed, Passed, Skipped, Warning};
pub use self::step::{Link, Step, Verdict};
use crate::clients::{Setup, SetupState};
use crate::connection::address::{is_local, masked};
use crate::connection::keychain;
use crate::connection::settings::Settings;
use crate::connection::token::Token;
use crate::connection::{Connection, Finder, Location, Source, TokenSource};
use crate::problem::{Problem, ProblemKind};
use crate::system::environment::Environment;
use crate::system::paths::Home;
use crate::system::text::excerpt;
use crate::upstream::{Checkup, checkup};

/// Long enough to type the keychain's password into its prompt.
const KEYCHAIN_TIMEOUT: Duration = Duration::from_secs(30);

/// The link that is broken, and why.
type Broken = (Link, Problem);

/// Hands over each step as soon as it is known. The error is the problem of the step that failed.
pub fn examine(name: &str, environment: &Environment, report: &mut dyn FnMut(Step)) -> Result<(), Problem> {
    let mut doctor = Doctor { name, environment, home: Home::of(environment), report };
    doctor.walk().map_err(|(link, problem)| {
        (doctor.report)(Step::with_problem(link, Failed, problem.clone()));
        problem
    })
}

pub fn token_from(source: &TokenSource, timeout: Duration) -> Result<Option<Token>, Problem> {
    match source.clone() {
        TokenSource::None => Ok(None),
        TokenSource::Environment(token) | TokenSource::Published(token) => Ok(Some(token)),
        TokenSource::Keychain { name, .. } => keychain::within(timeout, move || keychain::read(&name)).map(Some),
    }
}

struct Doctor<'a> {
    name: &'a str,
    environment: &'a Environment,
    home: Home,
    report: &'a mut dyn FnMut(Step),
}

impl Doctor<'_> {
    fn walk(&mut self) -> Result<(), Broken> {
        let connection = self.settings().map_err(|problem| (Link::Settings, problem))?;
        let location = self.discovery_file(&connection)?;
        let found = self.conversation(&connection, &location)?;
        let count = found.tool_count.map_err(|problem| (Link::Tools, for_a_check(&connection, problem)))?;
        let detail = format!("{} offers {count} tool{}.", connection.title(), if count == 1 { "" } else { "s" });
        (self.report)(Step { tool_count: Some(count), ..Step::new(Link::Tools, Passed, detail) });
        let clients = self.clients(&connection);
        (self.report)(clients.unwrap_or_else(|problem| Step::with_problem(Link::Clients, Warning, problem)));
        Ok(())
    }

    fn tell(&mut self, link: Link, verdict: Verdict, detail: impl Into<String>) {
        (self.report)(Step::new(link, verdict, detail));
    }

    fn settings(&mut self) -> Result<Connection, Problem> {
        let connection = Connection::named(self.name, &Settings::load(&self.home)?, self.environment)?;
        let (finder, source) = connection.finder.as_ref().ok_or_else(|| Problem::no_address(self.name))?;
        let (what, place) = match finder {
            Finder::Address(_) => ("address", String::new()),
            Finder::DiscoveryFile(path) => ("discovery file", format!(", {}", path.display())),
        };
        let how = match source {
            Source::Flag | Source::Environment => format!("the {what} given in an environment variable"),
            Source::Saved => format!("the {what} that you saved"),
            Source::Default => format!("its usual {what}"),
        };
        self.tell(Link::Settings, Passed, format!("Footbridge finds {} through {how}{place}.", connection.title()));
        Ok(connection)
    }

    fn discovery_file(&mut self, connection: &Connection) -> Result<Location, Broken> {
        let link = if let Some((Finder::DiscoveryFile(_), _)) = connection.finder {
            Link::DiscoveryFile
        } else {
            self.tell(Link::DiscoveryFile, Skipped, "This connection does not use one.");
            Link::Address
        };
        let blamed =
            |problem: Problem| (if problem.kind == ProblemKind::BadToken { Link::Token } else { link }, problem);
        let location = connection.locate().map_err(blamed)?;
        if link == Link::DiscoveryFile {
            self.tell(link, Passed, format!("{} has published its address.", connection.title()));
        }
        Ok(location)
    }

    /// One exchange with the app tries the address, TLS, the token and the handshake. Its problem says which broke.
    fn conversation(&mut self, connection: &Connection, location: &Location) -> Result<Checkup, Broken> {
        let listening = format!("Something is listening at {}.", masked(&location.url));
        // A distant app may be reachable only through a proxy, which a probe would not use.
        let is_near = is_local(&location.url);
        if is_near {
            connection.probe().map_err(|problem| (Link::Address, problem))?;
            self.tell(Link::Address, Passed, &listening);
        }
        let token = token_from(&location.token, KEYCHAIN_TIMEOUT).map_err(|problem| (Link::Token, problem))?;
        let outcome = checkup(connection, location, token, &self.home);
        let broken = outcome.as_ref().err().map(|problem| match problem.kind {
            ProblemKind::NotRunning | ProblemKind::LocalNetworkDenied if !is_near => Link::Address,
            ProblemKind::CertificateUntrusted
            | ProblemKind::CertificateChanged
            | ProblemKind::SecureConnectionFailed => Link::Tls,
            ProblemKind::TokenRejected | ProblemKind::TokenNotLocal => Link::Token,
            _ => Link::Handshake,
        });
        let address = (!is_near).then(|| Step::new(Link::Address, Passed, listening));
        let steps =
            address.into_iter().chain([tls(connection, location, broken), token_step(connection, location, broken)]);
        steps.take_while(|step| Some(step.id) != broken).for_each(&mut *self.report);
        let found = outcome.map_err(|problem| (broken.unwrap_or(Link::Handshake), for_a_check(connection, problem)))?;
        let name = if found.name.is_empty() { connection.title() } else { &found.name };
        let app = excerpt(&format!("{name} {}", found.version), 80);
        self.tell(Link::Handshake, Passed, format!("{app} answers, in protocol version {}.", found.protocol_version));
        Ok(found)
    }

    fn clients(&self, connection: &Connection) -> Result<Step, Problem> {
        let setup = Setup::new(self.environment);
        let mut clients = setup.status(self.name)?;
        clients.sort_by_key(|client| client.state != SetupState::NeedsRepair);
        let ready: Vec<&str> =
            clients.iter().filter(|client| client.state == SetupState::SetUp).map(|client| client.title).collect();
        // What stands in the way of a client that is not set up matters only if no other is.
        let mut relevant = clients.iter().filter(|client| ready.is_empty() || client.state == SetupState::NeedsRepair);
        match relevant.find_map(|client| client.problem.clone()).or_else(|| setup.bypassed_guards(self.name)) {
            Some(problem) => Err(problem),
            None if ready.is_empty() => Err(Problem::not_set_up(connection.title(), self.name)),
            None => Ok(Step::new(Link::Clients, Passed, format!("Set up in {}.", ready.join(", ")))),
        }
    }
}

/// The usual next step for these warns that an action may have run, and a check runs none.
fn for_a_check(connection: &Connection, problem: Problem) -> Problem {
    match problem.kind {
        ProblemKind::UnexpectedReply | ProblemKind::CutOff => {
            Problem { next_step: Problem::handshake_refused(connection, "").next_step, ..problem }
        }
        _ => problem,
    }
}

fn tls(connection: &Connection, location: &Location, broken: Option<Link>) -> Step {
    let (verdict, detail) = match &connection.saved.trusted_certificate {
        _ if location.url.scheme() != "https" => (Skipped, "This address does not use HTTPS."),
        _ if broken == Some(Link::Handshake) => (Skipped, "No certificate was refused."),
        Some(_) => (Passed, "The certificate is one that you or this computer trust."),
        None => (Passed, "This computer trusts the certificate."),
    };
    Step::new(Link::Tls, verdict, detail)
}

fn token_step(connection: &Connection, location: &Location, broken: Option<Link>) -> Step {
    let place = match &location.token {
        TokenSource::None if broken.is_some() => return Step::new(Link::Token, Skipped, "None was sent."),
        TokenSource::None => return Step::new(Link::Token, Skipped, "None is needed."),
        TokenSource::Environment(_) => connection.token_variable().unwrap_or_default(),
        TokenSource::Keychain { .. } => "your keychain",
        TokenSource::Published(_) => "the discovery file",
    };
    match broken {
        Some(_) => Step::new(Link::Token, Skipped, format!("The token from {place} was not refused.")),
        None => Step::new(Link::Token, Passed, format!("The token from {place} was accepted.")),
    }
}
