//! The page's end of the worker that checks scenarios and replays runs.

use yew::Callback;

use super::channel::{Channel, Signal};
use super::protocol::{Reply, Request, RunId, Source, Watch};

/// Keeps only the latest request of each kind, so that a dragged slider leaves no backlog.
pub struct Desk {
    channel: Channel,
    open: Option<Request>,
    scene: Option<Request>,
    window: Option<Request>,
}

impl Desk {
    pub fn new(notify: Callback<Signal>) -> Self {
        Self { channel: Channel::new(notify), open: None, scene: None, window: None }
    }

    pub fn open(&mut self, generation: u32, source: Source) {
        (self.open, self.scene, self.window) = (Some(Request::Open(generation, source)), None, None);
        self.channel.abandon();
        self.dispatch();
    }

    pub fn ask_for_scene(&mut self, run: RunId) {
        (self.scene, self.window) = (Some(Request::Scene(run)), None);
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
        self.dispatch();
        Some(reply)
    }

    fn dispatch(&mut self) {
        if self.channel.is_idle()
            && let Some(request) = self.open.take().or_else(|| self.scene.take()).or_else(|| self.window.take())
        {
            self.channel.send(&request);
        }
    }
}
