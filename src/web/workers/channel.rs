//! The page's end of one worker.

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use js_sys::Array;
use wasm_bindgen::JsCast;
use web_sys::{
    Blob, BlobPropertyBag, ErrorEvent, HtmlLinkElement, MessageEvent, Url, Worker, WorkerOptions, WorkerType,
};
use yew::Callback;

use super::protocol::{Reply, Request, decode, encode};
use crate::web::browser;

/// A worker's script. Its first message has the address of wasm-bindgen's glue code, and the page's compiled module.
const SCRIPT: &str = "addEventListener('message', ({ data: [glue, module_or_path] }) => \
    import(glue).then((code) => code.default({ module_or_path })).catch(reportError), { once: true });";
/// A worker that has said nothing for this long after its start is reported.
const START_MILLISECONDS: u32 = 30_000;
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
        let worker = spawn();
        let listeners = worker.iter().flat_map(|worker| {
            let (reply, fail) = (reply.clone(), fail.clone());
            let on_message = EventListener::new(worker, "message", move |event| {
                reply.emit(decode(event.unchecked_ref::<MessageEvent>().data()).unwrap_or_else(Reply::Failed));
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

fn spawn() -> Option<Worker> {
    thread_local! {
        static SCRIPT_URL: Option<String> = {
            let options = BlobPropertyBag::new();
            options.set_type("text/javascript");
            Url::create_object_url_with_blob(&Blob::new_with_str_sequence_and_options(&Array::of1(&SCRIPT.into()), &options).ok()?).ok()
        };
    }
    // Trunk puts this link in the page, with the hash of the build in its address.
    let glue: HtmlLinkElement =
        browser::window().document()?.query_selector("link[rel=modulepreload]").ok()??.unchecked_into();
    let options = WorkerOptions::new();
    options.set_type(WorkerType::Module);
    let worker = Worker::new_with_options(&SCRIPT_URL.with(Clone::clone)?, &options).ok()?;
    worker.post_message(&Array::of2(&glue.href().into(), &wasm_bindgen::module())).ok()?;
    Some(worker)
}
