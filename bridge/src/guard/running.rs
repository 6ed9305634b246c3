//! Whether a tool's name suggests that it runs any code: a command, a shell, a script, SQL or a named language.

use super::words::{JOINS, READS, Sign, surely_reads, words_of};

/// Shells and languages. To name one is to use it, unless the name says what else is done.
const RUNNERS: [&str; 38] = [
    "applescript",
    "bash",
    "cmd",
    "csharp",
    "cypher",
    "elisp",
    "extendscript",
    "gdscript",
    "groovy",
    "interpreter",
    "javascript",
    "js",
    "julia",
    "jxa",
    "lisp",
    "lua",
    "matlab",
    "nodejs",
    "osascript",
    "perl",
    "php",
    "powershell",
    "pwsh",
    "py",
    "python",
    "repl",
    "ruby",
    "sh",
    "shell",
    "sql",
    "sqlite",
    "ssh",
    "subprocess",
    "sudo",
    "terminal",
    "typescript",
    "vba",
    "zsh",
];
/// What is code when it is run.
const RUNNABLES: [&str; 12] = [
    "cell",
    "cli",
    "code",
    "command",
    "commandline",
    "expression",
    "macro",
    "node",
    "process",
    "program",
    "script",
    "snippet",
];
const RUNS: [&str; 15] = [
    "call",
    "do",
    "eval",
    "evaluate",
    "exec",
    "execute",
    "execution",
    "executor",
    "inject",
    "interpret",
    "invoke",
    "launch",
    "run",
    "runner",
    "spawn",
];
/// These run some things only: a command is sent, but a code is sent to a phone.
const FEEDS: [(&str, &[&str]); 6] = [
    ("send", &["cmd", "command", "script", "shell", "sql", "terminal"]),
    ("start", &["command", "process", "script", "shell"]),
    ("write", &["shell", "terminal"]),
    ("query", &["cypher", "sql", "sqlite"]),
    ("raw", &["command", "query", "sql"]),
    ("sandbox", &["code"]),
];
/// What else can be done with code.
const HANDLES: [&str; 27] = [
    "add",
    "analyze",
    "cancel",
    "check",
    "close",
    "compile",
    "configure",
    "convert",
    "create",
    "docs",
    "edit",
    "explain",
    "format",
    "generate",
    "history",
    "info",
    "kill",
    "lint",
    "output",
    "parse",
    "save",
    "set",
    "status",
    "stop",
    "update",
    "validate",
    "write",
];
/// Before "code", these make it a number.
const NUMBERS: [&str; 14] = [
    "access", "area", "bar", "country", "discount", "door", "error", "pin", "post", "postal", "promo", "qr", "status",
    "zip",
];
const FILLERS: [&str; 4] = ["command", "mcp", "script", "tool"];

pub fn runs_code(tool: &str) -> Sign {
    // "RunPowerShell" is read at its capitals, and "RuN_ShElL" as if it had none.
    let signs = [words_of(tool), words_of(&tool.to_lowercase())].map(|words| sign_of(&regrouped(&words)));
    [Sign::Yes, Sign::Probably].into_iter().find(|sign| signs.contains(sign)).unwrap_or(Sign::No)
}

fn sign_of(words: &[&str]) -> Sign {
    let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
    let first_of = |list: &[&str]| words.iter().position(|word| list.contains(word)).unwrap_or(usize::MAX);
    let is_fed = FEEDS.iter().any(|(verb, things)| words.contains(verb) && has(things));
    // "get_run_command" looks at a thing; "find_and_run_script" does two.
    let only_looks = first_of(&READS) < first_of(&RUNS) && !has(&JOINS) && !words.contains(&"query");
    let is_bare = |list: &[&str]| has(list) && words.iter().all(|word| list.contains(word) || FILLERS.contains(word));
    let last = words.last().copied().unwrap_or_default();
    if only_looks {
        // In "search_index_run_script" the search is a thing.
        let runs_a_thing =
            |pair: &[&str]| RUNS.contains(&pair[0]) && (RUNNERS.contains(&pair[1]) || RUNNABLES.contains(&pair[1]));
        let verb = words.windows(2).position(runs_a_thing);
        if verb.is_some_and(|verb| !surely_reads(&words[..verb])) { Sign::Probably } else { Sign::No }
    } else if is_fed
        || (has(&RUNS) && (has(&RUNNERS) || has(&RUNNABLES)))
        || is_bare(&RUNNERS)
        || is_bare(&["command", "script"])
        || ["eval", "exec"].contains(&last)
        || words == ["call", "tool"]
    {
        Sign::Yes
    } else if ["evaluate", "execute"].contains(&last)
        || words == ["run"]
        || (last == "query" && has(&["exec", "execute", "run", "write"]))
        || ((has(&RUNNERS) || ["command", "script"].contains(&last)) && !has(&HANDLES))
    {
        Sign::Probably
    } else {
        Sign::No
    }
}

/// One word for "power shell", two for "runshell", none for the code in "zip code", and no plurals.
fn regrouped(words: &[String]) -> Vec<&str> {
    let known = |word: &str| {
        let mut things = RUNNERS.iter().chain(&RUNNABLES).copied();
        things.find(|thing| word == *thing || word.strip_suffix('s') == Some(thing))
    };
    let (mut regrouped, mut words) = (Vec::new(), words.iter().map(String::as_str).peekable());
    while let Some(word) = words.next() {
        let split =
            RUNS.iter().chain(&["shell", "sql"]).find_map(|start| Some([*start, known(word.strip_prefix(start)?)?]));
        if let Some(joined) = words.peek().and_then(|next| known(&format!("{word}{next}"))) {
            regrouped.push(joined);
            words.next();
        } else if NUMBERS.contains(&word) && words.next_if(|next| known(next) == Some("code")).is_some() {
            regrouped.push("number");
        } else if let Some(parts) = split {
            regrouped.extend(parts);
        } else {
            regrouped.push(known(word).unwrap_or(word));
        }
    }
    regrouped
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(expected: Sign, names: &str) {
        names.split_whitespace().for_each(|name| assert_eq!(runs_code(name), expected, "{name}"));
    }

    #[test]
    fn running_code_counts_however_the_name_is_written() {
        check(
            Sign::Yes,
            "run_shell execute_python execute_terminal_command runCode RunPowerShell run_apple_script applescript bash \
             Shell exec eval sql execute_sql sql_query query_sql RUNSCRIPT execsql run-commands shell.exec python_repl \
             code_execution evaluate_javascript do_javascript osascript write_to_terminal start_process send_command \
             execute_blender_code find_and_run_script run_python3 RuN_ShElL call_tool shell_command javascript_tool",
        );
        check(
            Sign::Probably,
            "fusion_mcp_execute browser_evaluate run run_query write_query code_interpreter os_command \
             search_index_run_script",
        );
    }

    #[test]
    fn a_postcode_is_not_code() {
        check(
            Sign::No,
            "lookup_postcode run_postcode_check run_zip_code_lookup send_code scan_qr_code search_code run_scene add_recipe \
             execute_schedule_now action_execute_group list_python_scripts read_script get_run_command get_terminal_text \
             format_sql python_info save_script subscribe transcript seashell runtime evaluate_model query_event_log",
        );
    }
}
