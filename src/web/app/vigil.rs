//! Holds back the work of a link if it would take long, until the user asks for it.

use gloo_timers::callback::Interval;
use yew::Callback;

use super::App;
use crate::web::browser;
use crate::web::view::Notice;

/// Work that needs more seconds than this waits for a click.
pub const LONG_SECONDS: f64 = 60.0;
const REVIEW_MILLISECONDS: u32 = 1500;

pub struct Vigil {
    started: f64,
    has_asked_for_pace: bool,
    _reviews: Interval,
}

impl Vigil {
    pub fn new(review: Callback<()>) -> Self {
        let _reviews = Interval::new(REVIEW_MILLISECONDS, move || review.emit(()));
        Self { started: browser::now(), has_asked_for_pace: false, _reviews }
    }
}

impl App {
    /// Tells whether it has stopped the work.
    pub(super) fn review(&mut self) -> bool {
        let (Some(vigil), Some(session), Some(forecast), None) =
            (&mut self.vigil, &self.session, self.pool.forecast(), &self.pending)
        else {
            return false;
        };
        if forecast.needs_guess() && !std::mem::replace(&mut vigil.has_asked_for_pace, true) {
            self.desk.ask_for_pace(session.run());
        }
        let is_overdue = browser::now() - vigil.started > 1000.0 * LONG_SECONDS;
        // Analytic values that are soon done are worth having first.
        let may_stop = is_overdue || forecast.solving_seconds().is_none_or(|seconds| seconds > LONG_SECONDS);
        let estimate = match forecast.seconds_left() {
            (seconds, _) if seconds > LONG_SECONDS && may_stop => Some(seconds),
            (_, false) if is_overdue => None,
            _ => return false,
        };
        self.pool.stop();
        self.notice = Some(Notice::LongWork(estimate));
        true
    }
}
