//! Bytes to text, and back to the same bytes.

use serde::{Deserialize, Serialize};

use super::syntax::SyntaxError;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    pub fn decode(bytes: &[u8]) -> Result<(String, Self), SyntaxError> {
        let (text, found, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed || text.contains('\0') {
            let offset = text.find([char::REPLACEMENT_CHARACTER, '\0']).unwrap_or_default();
            return Err(SyntaxError::at(&text, offset, "it is not saved as UTF-8 text"));
        }
        let encoding = match found {
            _ if found == encoding_rs::UTF_16LE => Self::Utf16Le,
            _ if found == encoding_rs::UTF_16BE => Self::Utf16Be,
            _ if text.len() < bytes.len() => Self::Utf8Bom,
            _ => Self::Utf8,
        };
        Ok((text.into_owned(), encoding))
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = || format!("\u{feff}{text}");
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8Bom => marked().into(),
            Self::Utf16Le => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}
