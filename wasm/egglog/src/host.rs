//! The messages to and from the host, as JSON. `egglog/messages.ts` has the same in TypeScript.
//!
//! The host answers in its own time, so the work is one future, which each message polls.

use crate::failure::Failure;
use crate::graph::Priced;
use crate::spans::Position;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use wasm_bindgen::prelude::wasm_bindgen;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Order {
    Run {
        file: String,
        text: String,
        /// Whether the host gets the e-graph of each `extract`, and chooses from it.
        shares_graphs: bool,
        /// Whether it gets the last e-graph, if nothing was extracted.
        surveys: bool,
    },
    Serialize,
}

#[derive(Serialize)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Event<'a> {
    /// A command begins. The host needs its place if it has to stop the thread.
    Command {
        at: &'a Position,
    },
    Output {
        text: &'a str,
    },
    Warning {
        text: &'a str,
    },
    Extracted {
        term: &'a str,
        tree_cost: u64,
    },
    Survey {
        graph: Priced<'a>,
    },
    /// The answer is a `Result` of the text, or of why there is none.
    Read {
        path: &'a str,
        is_program: bool,
    },
    /// The answer is a `Result` too.
    Write {
        path: &'a str,
        text: &'a str,
        appends: bool,
    },
    /// `choices` are egglog's own, a node or -1 for each class. The answer has the same form.
    Choose {
        graph: Priced<'a>,
        choices: &'a [i32],
    },
    Done {
        failure: Option<Failure>,
    },
    Serialized {
        json: String,
    },
    Panic {
        text: &'a str,
    },
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = tellHost)]
    fn tell_host(json: &str);
}

thread_local! {
    static WORK: RefCell<Option<Pin<Box<dyn Future<Output = ()>>>>> = RefCell::new(None);
    static INBOX: Cell<Option<String>> = const { Cell::new(None) };
}

pub fn start(work: impl Future<Output = ()> + 'static) {
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.payload_as_str().unwrap_or("no cause is known");
        tell(&Event::Panic { text });
    }));
    log::set_logger(&Warnings).expect("an instance is opened once");
    log::set_max_level(log::LevelFilter::Warn);
    WORK.set(Some(Box::pin(work)));
}

/// Delivers an order or an answer, and works until the next is needed.
#[wasm_bindgen]
pub fn deliver(json: String) {
    INBOX.set(Some(json));
    WORK.with_borrow_mut(|work| {
        let work = work.as_mut().expect("the instance is open");
        let _ = work.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    });
}

pub async fn receive<Message: DeserializeOwned>() -> Message {
    let json = poll_fn(|_| INBOX.take().map_or(Poll::Pending, Poll::Ready)).await;
    serde_json::from_str(&json).expect("the host keeps to the messages")
}

pub fn tell(event: &Event) {
    tell_host(&serde_json::to_string(event).expect("events are plain data"));
}

pub async fn ask<Answer: DeserializeOwned>(event: Event<'_>) -> Answer {
    tell(&event);
    receive().await
}

/// Allocates nothing.
pub fn tell_memory_is_full() {
    tell_host(r#"{"kind":"full"}"#);
}

struct Warnings;

impl log::Log for Warnings {
    /// egglog also returns what it logs as an error.
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() == log::Level::Warn
    }

    fn log(&self, record: &log::Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        // Earlier lines quote the source, and the advice is about egglog's own command line.
        let whole = record.args().to_string();
        let last = whole.lines().last().unwrap_or_default();
        let text = last.split(" Enable `--").next().unwrap_or(last);
        // Names that begin with @ are those that egglog makes up.
        if !text.contains("`@") {
            tell(&Event::Warning { text });
        }
    }

    fn flush(&self) {}
}
