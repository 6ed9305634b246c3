//! Clients and apps of either protocol era work together: with a handshake (to 2025-11-25) and without (2026-07-28).

mod differences;
mod headers;
mod http_sse;
mod input_requests;
mod notifications;
mod pairs;
mod probing;
