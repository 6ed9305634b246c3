//! MCP as data: the JSON-RPC envelope, the two eras and the translation between them. No IO.

pub mod buffer;
pub mod era;
pub mod headers;
pub mod identity;
pub mod json;
pub mod lists;
pub mod malformed;
pub mod mend;
pub mod message;
pub mod request;
pub mod sse;
pub mod translate;
