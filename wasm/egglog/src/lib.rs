//! One e-graph of egglog, which takes orders from a host. An instance of the module is one e-graph.
//!
//! The language is egglog's alone. This crate steps in only where a command needs a file, which
//! WebAssembly does not have, or one of Eggwright's extractors.

mod extract;
mod failure;
mod graph;
mod host;
mod input;
mod memory;
mod printing;
mod serialize;
mod session;
mod spans;

use host::{Event, Order};
use session::Session;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
pub fn open(proofs: bool, megabytes: f64) {
    host::start(async move {
        memory::limit(megabytes);
        let mut session = Session::new(proofs);
        loop {
            match host::receive().await {
                Order::Run {
                    file,
                    text,
                    shares_graphs,
                    surveys,
                } => {
                    let failure = session.run(file, &text, shares_graphs, surveys).await.err();
                    host::tell(&Event::Done { failure });
                }
                Order::Serialize => host::tell(&Event::Serialized {
                    json: serialize::to_json(&session.egraph),
                }),
            }
        }
    });
}
