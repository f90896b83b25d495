//! Where tuples should be sent: Kurose et al., "Adaptive Data Stream Processing for Hybrid Coalition Networks",
//! section II.

pub mod offload;
mod queue;
