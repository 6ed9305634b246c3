//! Whom the words are for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Claude,
    Terminal,
    /// Is told of no command or variable, and has a button for the remedy.
    Window,
    /// The activity record. It gets nothing of what an app said, which may hold a result.
    Record,
}

impl Reader {
    pub(in crate::problem) fn pick(self, window: impl Into<String>, others: impl Into<String>) -> String {
        if self == Self::Window { window.into() } else { others.into() }
    }
}
