//! An access token, which prints as nothing and is checked to be fit for a header.

use secrecy::{ExposeSecret, SecretString};

use crate::problem::{Problem, TokenFlaw};
use crate::system::text::unquoted;

pub const MAX_TOKEN_BYTES: usize = 16 * 1024;

#[derive(Clone, Debug)]
pub struct Token(SecretString);

impl Token {
    /// Takes a token as pasted: with space or quotes around it, or as a whole `Authorization: Bearer …` line.
    pub fn parse(pasted: &str) -> Result<Self, Problem> {
        Self::read(pasted).map_err(Problem::bad_token)
    }

    pub(super) fn read(pasted: &str) -> Result<Self, TokenFlaw> {
        let mut text = unquoted(pasted);
        if let Some(rest) = strip_prefix_ignoring_case(text, "authorization:") {
            text = unquoted(rest);
        }
        if let Some(rest) = strip_prefix_ignoring_case(text, "bearer")
            && rest.chars().next().is_none_or(char::is_whitespace)
        {
            text = unquoted(rest);
        }
        if text.is_empty() {
            Err(TokenFlaw::Empty)
        } else if text.len() > MAX_TOKEN_BYTES {
            Err(TokenFlaw::TooLong)
        } else if text.chars().any(char::is_control) {
            Err(TokenFlaw::ControlCharacter)
        } else if !text.is_ascii() {
            Err(TokenFlaw::NotAscii)
        } else {
            Ok(Self(text.into()))
        }
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    /// The value of an `Authorization` header.
    pub fn authorization(&self) -> String {
        format!("Bearer {}", self.expose())
    }
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        self.expose() == other.expose()
    }
}

fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_token_is_the_same_as_a_clean_one() {
        for pasted in ["a1", " a1\r\n", "Bearer a1", "bearer\u{a0} a1", "\u{feff}\"a1\"", "Authorization: Bearer a1"] {
            assert_eq!(Token::parse(pasted).unwrap().expose(), "a1", "{pasted:?}");
        }
        assert_eq!(Token::parse("bearers-bond").unwrap().expose(), "bearers-bond");
    }

    #[test]
    fn what_cannot_be_a_token_is_refused_without_being_repeated() {
        for pasted in ["", "Bearer ", "s3cret\nX-Other: 1", "s3cret…"] {
            assert!(!format!("{:?}", Token::parse(pasted).unwrap_err()).contains("s3cret"));
        }
        assert!(!format!("{:?}", Token::parse("s3cret")).contains("s3cret"));
    }
}
