//! Plays one run on the figures of the system.

use std::rc::Rc;

use gloo_render::{AnimationFrame, request_animation_frame};
use yew::prelude::*;

use super::canvas::Canvas;
use super::widgets::{icon_button, value_of};
use super::{Action, Choice};
use crate::base::quantity::Dimension;
use crate::draw::{Figure, Moment};
use crate::study::{Focus, Window};
use crate::web::browser;
use crate::web::workers::protocol::{RunId, Watch};

/// A window reaches this far behind the playhead and ahead of it, in seconds on the wall.
const REACH: (f64, f64) = (2.0, 14.0);
/// The next window is asked for when this many seconds on the wall are left.
const LEAD: f64 = 4.0;
const FRAME_MILLISECONDS: f64 = 30.0;
const SLIDER_STEPS: f64 = 1000.0;

/// A window of a run.
#[derive(Clone, Debug)]
pub struct Clip {
    pub watch: Watch,
    pub window: Rc<Window>,
}

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        self.watch == other.watch
    }
}

#[derive(PartialEq, Properties)]
pub struct PlayerProps {
    pub figures: Vec<Figure>,
    pub run: RunId,
    pub item: Option<usize>,
    pub replications: u32,
    /// In simulated seconds.
    pub duration: f64,
    /// Simulated seconds for each second on the wall.
    pub pace: f64,
    pub clip: Option<Clip>,
    pub is_frozen: bool,
    pub act: Callback<Action>,
}

pub enum Message {
    Frame(f64),
    Toggle,
    /// To this share of the run.
    Seek(f64),
}

pub struct Player {
    time: f64,
    is_playing: bool,
    /// The window that was last asked for.
    asked: Option<Watch>,
    last_frame: Option<f64>,
    next_frame: Option<AnimationFrame>,
}

impl Player {
    fn clip<'a>(&self, props: &'a PlayerProps) -> Option<&'a Clip> {
        props.clip.as_ref().filter(|clip| {
            clip.watch.run == props.run && (clip.watch.focus.from..=clip.watch.focus.to).contains(&self.time)
        })
    }

    /// Asks for the next window and the next frame, as far as they are needed.
    fn look_ahead(&mut self, context: &Context<Self>) {
        let props = context.props();
        let focus = Focus {
            from: (self.time - REACH.0 * props.pace).max(0.0),
            to: self.time + REACH.1 * props.pace,
            item: props.item,
        };
        let serves = |Watch { run, focus: asked }: Watch| {
            (run, asked.item) == (props.run, props.item)
                && asked.from <= focus.from
                && self.time + LEAD * props.pace <= asked.to
        };
        if !props.is_frozen && !self.asked.is_some_and(serves) {
            props.act.emit(Action::Watch(*self.asked.insert(Watch { run: props.run, focus })));
        }
        if !self.is_playing || props.is_frozen {
            (self.next_frame, self.last_frame) = (None, None);
        } else if self.next_frame.is_none() {
            let link = context.link().clone();
            self.next_frame = Some(request_animation_frame(move |now| link.send_message(Message::Frame(now))));
        }
    }
}

impl Component for Player {
    type Message = Message;
    type Properties = PlayerProps;

    fn create(context: &Context<Self>) -> Self {
        let mut player = Self {
            time: 0.0,
            is_playing: !browser::prefers_stillness(),
            asked: None,
            last_frame: None,
            next_frame: None,
        };
        player.look_ahead(context);
        player
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let props = context.props();
        let before = (self.time, self.is_playing);
        match message {
            Message::Frame(now) => {
                self.next_frame = None;
                let elapsed = now - *self.last_frame.get_or_insert(now);
                if elapsed >= FRAME_MILLISECONDS {
                    self.last_frame = Some(now);
                    // The clock waits for its window, and does not leap after the tab was hidden.
                    let limit = self.clip(props).map_or(self.time, |clip| clip.watch.focus.to.min(props.duration));
                    self.time = (self.time + elapsed.min(200.0) / 1000.0 * props.pace).min(limit);
                    self.is_playing = self.time < props.duration;
                }
            }
            Message::Toggle if self.time >= props.duration => (self.time, self.is_playing) = (0.0, true),
            Message::Toggle => self.is_playing = !self.is_playing,
            Message::Seek(share) => self.time = share * props.duration,
        }
        self.look_ahead(context);
        before != (self.time, self.is_playing)
    }

    fn changed(&mut self, context: &Context<Self>, old: &PlayerProps) -> bool {
        let props = context.props();
        let is_other_run = (props.run.point, props.run.replication, props.duration)
            != (old.run.point, old.run.replication, old.duration);
        if is_other_run || (props.run != old.run && self.time >= props.duration) {
            (self.time, self.is_playing) = (0.0, !browser::prefers_stillness());
        }
        self.look_ahead(context);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (props, link) = (context.props(), context.link());
        let moment =
            self.clip(props).map(|clip| Moment { window: clip.window.clone(), time: self.time, pace: props.pace });
        let mut canvases = props
            .figures
            .iter()
            .map(|figure| html! { <Canvas figure={figure.clone()} moment={moment.clone()} act={props.act.clone()} /> });
        let (unit, size) = Dimension::Time.suited_unit(props.duration);
        let clock = format!("{:.1} {unit}", self.time / size);
        let (icon, label) = if self.is_playing { ("pause", "Pause") } else { ("play", "Play") };
        let seek = link.batch_callback(|event: InputEvent| {
            value_of(&event).parse().ok().map(|step: f64| Message::Seek(step / SLIDER_STEPS))
        });
        let (replication, count) = (props.run.replication, props.replications);
        let next_run = props.act.reform(move |_| Action::Choose(Choice::Replication((replication + 1) % count)));
        html! {
            <>
                { canvases.next() }
                <div class="transport">
                    { icon_button("rewind", "Back to the start", link.callback(|_| Message::Seek(0.0))) }
                    { icon_button(icon, label, link.callback(|_| Message::Toggle)) }
                    <input
                        type="range" aria-label="Time" aria-valuetext={clock.clone()} max={SLIDER_STEPS.to_string()}
                        value={(self.time / props.duration * SLIDER_STEPS).round().to_string()} oninput={seek}
                    />
                    <span class="clock">{ clock }</span>
                    if count > 1 {
                        <button type="button" title="Replay the next run" onclick={next_run}>{ format!("Run {} ›", replication + 1) }</button>
                    }
                </div>
                { for canvases }
            </>
        }
    }
}
