//! Credentials that an app has rejected, shared by all bridges and checks. Some apps ban a computer that keeps trying.

use std::cell::RefCell;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use super::credentials::Credential;
use super::target::Target;
use crate::connection::Connection;
use crate::problem::HttpReply;
use crate::system::files;
use crate::system::paths::Home;
use crate::system::text::digest;

const MAX_KEPT: usize = 16;
/// Enough to notice another token, and far too little to find one by.
const TOKEN_DIGITS: usize = 5;

/// A file for each rejection, which holds the app's reply.
pub struct Rejections {
    home: Home,
    /// One that the disk would not take.
    unwritten: RefCell<Option<(Offer, HttpReply)>>,
}

/// One credential, offered to one process of an app at one address.
#[derive(Clone, Debug, PartialEq)]
pub struct Offer(PathBuf);

impl Rejections {
    pub fn new(home: &Home) -> Self {
        Self { home: home.clone(), unwritten: RefCell::default() }
    }

    pub fn offer(&self, app: &Connection, target: &Target, credential: &Credential) -> Offer {
        let place = digest(&format!("{} {:?} {:?}", target.url, target.pid, credential.saved_at));
        let token = digest(&format!("{place} {}", credential.token.as_ref().map_or("", |token| token.expose())));
        Offer(folder(&self.home, app.name().unwrap_or(".unnamed")).join(format!("{place}-{}", &token[..TOKEN_DIGITS])))
    }

    /// What the app replied, if it has rejected this.
    pub fn find(&self, offer: &Offer) -> Option<HttpReply> {
        if let Some((_, reply)) = self.unwritten.borrow().as_ref().filter(|(unwritten, _)| unwritten == offer) {
            return Some(reply.clone());
        }
        // That the file is there says enough, even if it cannot be read.
        let text = offer.0.exists().then(|| fs::read(&offer.0).unwrap_or_default())?;
        Some(serde_json::from_slice(&text).unwrap_or(HttpReply { status: 401, excerpt: String::new() }))
    }

    /// Written at once, since another bridge may be starting.
    pub fn add(&self, offer: &Offer, reply: &HttpReply) {
        offer.0.parent().inspect(|folder| files::keep_newest(folder, MAX_KEPT - 1));
        let file = files::open_private(&offer.0, OpenOptions::new().write(true).truncate(true));
        let written = file.and_then(|mut file| file.write_all(&serde_json::to_vec(reply)?));
        self.unwritten.replace(written.is_err().then(|| (offer.clone(), reply.clone())));
    }

    pub fn remove(&self, offer: &Offer) {
        self.unwritten.borrow_mut().take_if(|(unwritten, _)| unwritten == offer);
        let _ = fs::remove_file(&offer.0);
    }

    /// For a connection that is removed, or whose app was seen to be closed.
    pub fn forget(home: &Home, name: Option<&str>) {
        let _ = fs::remove_dir_all(folder(home, name.unwrap_or(".unnamed")));
    }
}

fn folder(home: &Home, name: &str) -> PathBuf {
    home.data.join("rejected").join(name)
}
