//! The page's end of the worker that checks scenarios and replays runs.

use yew::Callback;

use super::channel::{Channel, Signal};
use super::code::Build;
use crate::web::protocol::{Reply, Request, RunId, Source, Watch};

/// Keeps only the latest request of each kind, so that a dragged slider leaves no backlog.
pub struct Desk {
    channel: Channel,
    open: Option<Request>,
    scene: Option<Request>,
    pace: Option<Request>,
    window: Option<Request>,
    /// The last request to open, which a better worker is given again.
    opened: Option<Request>,
}

impl Desk {
    pub fn new(notify: Callback<Signal>) -> Self {
        Self { channel: Channel::new(notify), open: None, scene: None, pace: None, window: None, opened: None }
    }

    pub fn open(&mut self, generation: u32, source: Source) {
        (self.open, self.scene, self.pace, self.window) = (Some(Request::Open(generation, source)), None, None, None);
        self.channel.abandon();
        self.dispatch();
    }

    pub fn ask_for_scene(&mut self, run: RunId) {
        (self.scene, self.window) = (Some(Request::Scene(run)), None);
        self.dispatch();
    }

    pub fn ask_for_pace(&mut self, run: RunId) {
        self.pace = Some(Request::Pace(run));
        self.dispatch();
    }

    pub fn ask_for_window(&mut self, watch: Watch) {
        self.window = Some(Request::Window(watch));
        self.dispatch();
    }

    pub fn hear(&mut self, signal: Signal) -> Option<Reply> {
        let Signal::Reply(reply) = signal else {
            self.channel.restart();
            return None;
        };
        self.channel.heard(&reply);
        if matches!(reply, Reply::Foreign) {
            self.upgrade(Build::Fast);
        }
        self.dispatch();
        Some(reply)
    }

    /// Gives an idle worker its next request, or else replaces it if a better one has come.
    pub fn dispatch(&mut self) {
        if !self.channel.is_idle() {
            return;
        }
        if let Some(request) = self.open.take() {
            self.channel.send(self.opened.insert(request));
        } else if let Some(request) = self.scene.take().or_else(|| self.pace.take()).or_else(|| self.window.take()) {
            self.channel.send(&request);
        } else {
            self.upgrade(Build::best());
        }
    }

    fn upgrade(&mut self, build: Build) {
        if self.channel.upgrade(build) {
            self.open = self.open.take().or(self.opened.take());
        }
    }
}
