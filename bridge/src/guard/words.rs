//! The words of a tool's name.

use heck::ToSnakeCase;

pub const READS: [&str; 11] =
    ["count", "describe", "find", "get", "has", "is", "list", "query", "read", "search", "show"];
/// Those that never name a thing, as "list" does in "shopping_list_clear".
const ONLY_VERBS: [&str; 6] = ["describe", "find", "get", "has", "is", "show"];
pub const JOINS: [&str; 3] = ["and", "or", "then"];
/// With these, a name only looks as if it reads.
const ALSO_READS: [&str; 7] = ["browse", "fetch", "inspect", "look", "lookup", "preview", "view"];
const CHANGES: [&str; 24] = [
    "add", "append", "apply", "archive", "cancel", "create", "edit", "execute", "import", "insert", "lock", "mark",
    "move", "post", "rebuild", "rename", "replace", "run", "save", "send", "set", "unlock", "update", "write",
];

/// How strongly a name says something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    No,
    Probably,
    Yes,
}

/// In lower case, however they were joined.
pub fn words_of(tool: &str) -> Vec<String> {
    tool.to_snake_case().split(is_separator).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

pub fn is_separator(c: char) -> bool {
    !c.is_alphabetic()
}

/// Whether the words before a verb make a noun of it, as in "get_last_reset".
pub fn surely_reads(before: &[&str]) -> bool {
    before.first().is_some_and(|word| ONLY_VERBS.contains(word)) || before.contains(&"get")
}

/// Only ever a suggestion to the user: it allows nothing.
pub fn looks_like_reading(tool: &str) -> bool {
    let words = words_of(tool);
    let is_among = |word: &String, lists: [&[&str]; 2]| lists.iter().any(|list| list.contains(&word.as_str()));
    // The first word may name the app, or a part of it.
    words.iter().take(2).any(|word| is_among(word, [&READS, &ALSO_READS]))
        && !words.iter().any(|word| is_among(word, [&JOINS, &CHANGES]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_looks_like_reading_only_if_nothing_else_is_done() {
        assert!("get_state listDevices notes.search vault_read lookup_postcode".split(' ').all(looks_like_reading));
        assert!(
            !"move get_or_create find_replace add_list mark_read set_view to_do_list"
                .split(' ')
                .any(looks_like_reading)
        );
    }
}
