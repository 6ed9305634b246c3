//! The kinds of file that clients keep, and what can be wrong with one.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    JsonWithComments,
    JsonWithCommentsAndTrailingCommas,
    Toml,
}

/// What a client can read.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub syntax: Syntax,
    pub reads_bom: bool,
}

/// Why a client could not use its own file.
#[derive(Debug, PartialEq)]
pub struct SyntaxError {
    pub line: usize,
    pub why: String,
}

impl SyntaxError {
    pub(super) fn at(text: &str, offset: usize, why: impl Into<String>) -> Self {
        let before = text.bytes().take(offset);
        Self { line: 1 + before.filter(|byte| *byte == b'\n').count(), why: why.into() }
    }

    /// Names what came along with a paste, which a parser's words and a look at the line would both miss.
    pub(super) fn with_hint(mut self, text: &str) -> Self {
        let line = text.lines().nth(self.line.saturating_sub(1)).unwrap_or_default();
        let pasted = [("```", "a Markdown fence, ```"), ("“", "curly quotes"), ("\u{a0}", "a no-break space")];
        if let Some((_, what)) = pasted.iter().find(|(mark, _)| line.contains(mark)) {
            self.why += &format!(" (the line has {what})");
        }
        self
    }
}

pub fn line_end_of(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if !rest.contains('\n') => "\r",
        _ => "\n",
    }
}
