//! The sample app's tools: a notebook kept in memory.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock, Implementation, ServerCapabilities, ServerConfig};
use rmcp::{ServerHandler, schemars, tool, tool_handler, tool_router};
use serde::Deserialize;

#[derive(Deserialize, schemars::JsonSchema)]
struct Title {
    /// The note's title.
    title: String,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct Note {
    /// The note's title.
    title: String,
    /// What the note says.
    text: String,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct Search {
    /// The words to look for.
    words: String,
}

#[derive(Clone)]
pub struct Notebook(Arc<Mutex<BTreeMap<String, String>>>);

impl Notebook {
    pub fn with_examples() -> Self {
        let notes = [("Groceries", "Oat milk, lemons, rye bread"), ("Weekend", "Walk to the old footbridge")];
        Self(Arc::new(Mutex::new(notes.map(|(title, text)| (title.to_owned(), text.to_owned())).into())))
    }

    fn notes(&self) -> MutexGuard<'_, BTreeMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn if_found(title: &str, answer: Option<String>) -> CallToolResult {
    match answer {
        Some(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
        None => CallToolResult::error(vec![ContentBlock::text(format!("There is no note called {title}."))]),
    }
}

#[tool_router]
impl Notebook {
    #[tool(description = "List the titles of all notes.", annotations(title = "List notes", read_only_hint = true))]
    fn list_notes(&self) -> String {
        self.notes().keys().cloned().collect::<Vec<_>>().join("\n")
    }

    #[tool(description = "Read one note.", annotations(title = "Read a note", read_only_hint = true))]
    fn read_note(&self, Parameters(Title { title }): Parameters<Title>) -> CallToolResult {
        if_found(&title, self.notes().get(&title).cloned())
    }

    #[tool(
        description = "Find the notes that mention something.",
        annotations(title = "Search", read_only_hint = true)
    )]
    fn search_notes(&self, Parameters(Search { words }): Parameters<Search>) -> String {
        let notes = self.notes();
        let lines = notes.iter().map(|(title, text)| format!("{title}: {text}"));
        lines.filter(|line| line.to_lowercase().contains(&words.to_lowercase())).collect::<Vec<_>>().join("\n")
    }

    #[tool(
        description = "Start a note, or add a line to the one with that title.",
        annotations(title = "Add a note", read_only_hint = false, destructive_hint = false)
    )]
    fn add_note(&self, Parameters(Note { title, text }): Parameters<Note>) -> String {
        self.notes().entry(title.clone()).and_modify(|note| *note = format!("{note}\n{text}")).or_insert(text);
        format!("Saved {title}.")
    }

    #[tool(description = "Delete a note for good.", annotations(title = "Delete a note", destructive_hint = true))]
    fn delete_note(&self, Parameters(Title { title }): Parameters<Title>) -> CallToolResult {
        if_found(&title, self.notes().remove(&title).map(|_| format!("Deleted {title}.")))
    }
}

#[tool_handler]
impl ServerHandler for Notebook {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("sample-notes", env!("CARGO_PKG_VERSION")).with_title("Sample Notes"))
            .with_instructions("A small notebook. Notes are found by their titles.")
    }
}
