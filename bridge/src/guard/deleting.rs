//! Whether a tool's name suggests that it deletes.

use super::words::{JOINS, READS, Sign, is_separator, surely_reads, words_of};

/// No innocent word holds one of these, so they count inside run-together names too.
const DELETES_ANYWHERE: [&str; 4] = ["delete", "remove", "destroy", "purge"];
/// These hide in innocent words ("swipe", "cameraselect"), so they count only at a word's start.
const DELETES_AT_START: [&str; 6] = ["erase", "wipe", "unlink", "uninstall", "rmdir", "rmtree"];
/// Words that hold one of the above and do not delete.
const LOOKALIKES: [&str; 8] =
    ["undelete", "unremove", "destroyer", "eraser", "wiper", "premove", "unlinked", "uninstalled"];
const PAST_TENSES: [&str; 6] = ["deleted", "removed", "destroyed", "purged", "erased", "wiped"];
/// Whole words that often mean deleting, and sometimes name a thing to look at.
const MAY_DELETE: [&str; 17] = [
    "clear", "del", "deleting", "deletion", "discard", "drop", "expunge", "forget", "nuke", "prune", "removal",
    "removing", "reset", "rm", "shred", "trash", "truncate",
];
/// What follows one of those in a run-together name, as in "droptable" but not "dropdown".
const THINGS: [&str; 12] =
    ["all", "cache", "data", "database", "db", "file", "history", "index", "item", "key", "log", "table"];
const NAMES_A_THING: [&str; 3] = ["deletion", "removal", "trash"];

pub fn deletes(tool: &str) -> Sign {
    let words = words_of(tool);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    // "DeLeTe" falls apart at its capitals, so the name is also read as if it had none.
    let lowercase = tool.to_lowercase();
    let odd_case = lowercase.split(is_separator).any(|word| DELETES_ANYWHERE.contains(&word));
    if odd_case || words.iter().any(|word| is_deleting(word)) {
        return Sign::Yes;
    }
    let is_gesture = |word: &str| word == "drop" && words.contains(&"drag");
    let Some(suspect) = words.iter().position(|word| may_be_deleting(word) && !is_gesture(word)) else {
        return Sign::No;
    };
    // "list_trash" looks at a thing; "find_and_trash" does two.
    let only_looks =
        words[..suspect].iter().any(|word| READS.contains(word)) && !words.iter().any(|word| JOINS.contains(word));
    // In "shopping_list_clear" the list is a thing, and what follows is done to it.
    let is_a_verb = !NAMES_A_THING.contains(&words[suspect]) && !PAST_TENSES.contains(&words[suspect]);
    let is_done_to_it = is_a_verb && !surely_reads(&words[..suspect]);
    if only_looks && !is_done_to_it { Sign::No } else { Sign::Probably }
}

fn is_deleting(word: &str) -> bool {
    let word = LOOKALIKES.iter().find_map(|innocent| word.strip_prefix(innocent)).unwrap_or(word);
    !PAST_TENSES.iter().any(|past| word.ends_with(past))
        && (DELETES_ANYWHERE.iter().any(|verb| word.contains(verb))
            || DELETES_AT_START.iter().any(|verb| word.starts_with(verb)))
}

fn may_be_deleting(word: &str) -> bool {
    let is_thing = |rest: &str| rest.is_empty() || THINGS.contains(&rest.strip_suffix('s').unwrap_or(rest));
    PAST_TENSES.contains(&word) || MAY_DELETE.iter().filter_map(|verb| word.strip_prefix(verb)).any(is_thing)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(expected: Sign, names: &str) {
        names.split_whitespace().for_each(|name| assert_eq!(deletes(name), expected, "{name}"));
    }

    #[test]
    fn a_word_for_deleting_counts_however_the_name_is_written() {
        check(
            Sign::Yes,
            "delete device_delete deleteDevice fs.remove files/Remove-All DELETEALL bulkdelete deletedevice DeLeTe \
             HTTPDelete delete2 get_and_delete removeuser erasedisk wipe purge_cache uninstallPlugin undelete_or_remove",
        );
        check(Sign::Probably, "rm fs.del dropTable droptable clearlogs empty_trash find_and_trash mark_deleted");
        check(Sign::Probably, "shopping_list_clear query_cache_clear search_index_drop todo_list_reset");
        check(Sign::Probably, "shopping_list_clear_completed_items todo_list_clear_all search_index_drop_table");
    }

    #[test]
    fn innocent_names_do_not_count() {
        check(
            Sign::No,
            "move model delay deliver remote_control swipe swiped wiper_on eraser_size cameraselect dropdown backdrop \
             nuclear clearance preset alarm format undelete list_deleted getRemovedItems mail.list_trash get_drop_rate \
             get_last_reset game_get_drop_rate browser_drag_and_drop",
        );
    }
}
