//! The page's end of one worker.

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use wasm_bindgen::JsCast;
use web_sys::{ErrorEvent, MessageEvent, Worker};
use yew::Callback;

use super::protocol::{BUILD, Reply, Request, decode, encode};

const SCRIPT: &str = "./worker_loader.js";
/// A worker whose code cannot be fetched or compiled says nothing at all, so it is given this long to start.
const START_MILLISECONDS: u32 = 20_000;
/// A worker that is still on unwanted work after this long is replaced. Any other keeps its caches.
const STUCK_MILLISECONDS: u32 = 750;

#[derive(Debug)]
pub enum Signal {
    Reply(Reply),
    /// The worker is still on work that was abandoned.
    Stuck,
}

/// It takes one request at a time. Dropping it ends the worker.
pub struct Channel {
    worker: Option<Worker>,
    notify: Callback<Signal>,
    is_idle: bool,
    /// The deadline for starting, or for finishing abandoned work.
    deadline: Option<Timeout>,
    _listeners: Vec<EventListener>,
}

impl Channel {
    pub fn new(notify: Callback<Signal>) -> Self {
        let reply = notify.reform(Signal::Reply);
        let fail = reply.reform(Reply::Failed);
        let worker = Worker::new(SCRIPT).ok();
        let listeners = worker.iter().flat_map(|worker| {
            let (reply, fail) = (reply.clone(), fail.clone());
            let on_message = EventListener::new(worker, "message", move |event| {
                reply.emit(match decode(event.unchecked_ref::<MessageEvent>().data()) {
                    Ok(Reply::Ready(build, _)) if build != BUILD => Reply::Failed(
                        "it is from another version of Headwater; reload the page with Shift held down".to_owned(),
                    ),
                    decoded => decoded.unwrap_or_else(Reply::Failed),
                });
            });
            let on_error = EventListener::new(worker, "error", move |event| {
                fail.emit(
                    event
                        .dyn_ref::<ErrorEvent>()
                        .map_or("its code could not be loaded".to_owned(), ErrorEvent::message),
                );
            });
            [on_message, on_error]
        });
        let _listeners = listeners.collect();
        let patience = if worker.is_some() { START_MILLISECONDS } else { 0 };
        let deadline = Some(Timeout::new(patience, move || fail.emit("it has not started".to_owned())));
        Self { worker, notify, is_idle: false, deadline, _listeners }
    }

    pub fn restart(&mut self) {
        *self = Self::new(self.notify.clone());
    }

    pub fn is_idle(&self) -> bool {
        self.is_idle
    }

    pub fn send(&mut self, request: &Request) {
        self.is_idle = false;
        let post = |message| {
            self.worker
                .as_ref()
                .and_then(|worker| worker.post_message(&message).ok())
                .ok_or("a message could not be sent".to_owned())
        };
        if let Err(cause) = encode(request).and_then(post) {
            self.notify.emit(Signal::Reply(Reply::Failed(cause)));
        }
    }

    /// To be called with each reply. A worker that has failed is given nothing more.
    pub fn heard(&mut self, reply: &Reply) {
        (self.is_idle, self.deadline) = (!matches!(reply, Reply::Failed(_)), None);
    }

    /// Says that the request in hand, if any, is no longer wanted.
    pub fn abandon(&mut self) {
        if !self.is_idle && self.deadline.is_none() {
            let notify = self.notify.clone();
            self.deadline = Some(Timeout::new(STUCK_MILLISECONDS, move || notify.emit(Signal::Stuck)));
        }
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.worker.iter().for_each(Worker::terminate);
    }
}
