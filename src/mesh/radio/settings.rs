//! The `[radio]` table.

use crate::base::Entry;
use crate::base::schema::{Field, Kind};
use crate::choices;
use crate::sim::Time;

/// In bits: the 2,304 B of an 802.11 frame's body, less 36 B of LLC, IP and UDP headers.
pub const LARGEST_PAYLOAD: f64 = 2268.0 * 8.0;
const RATES: [f64; 4] = [1e6, 2e6, 5.5e6, 11e6];

choices! {
    Model { Ideal = "ideal", Dcf = "802.11b" }
}

pub const RADIO: Field = Field::new(
    "radio",
    "Radio",
    Kind::Table(&[
        Field::new("model", "Model", Model::KIND, "On the ideal radio nothing contends, and no frame is lost.")
            .default("ideal"),
        Field::new("rate", "Rate", Kind::BIT_RATE, "802.11b sends at 1, 2, 5.5 or 11 Mbit/s.").default("2 Mbit/s"),
        Field::new("attempts", "Attempts", Kind::Whole(1, 255), "How often a frame is sent before it is given up.")
            .default("7")
            .when("model", &["802.11b"])
            .on_request(),
        Field::new("queue", "Queue", Kind::Whole(1, 100_000), "The frames that one node can hold.")
            .default("500")
            .when("model", &["802.11b"])
            .on_request(),
        Field::new("queue_time", "Queue time", Kind::SPAN, "A frame that has waited longer is dropped.")
            .default("500 ms")
            .when("model", &["802.11b"])
            .on_request(),
    ]),
    "How a tuple crosses a link.",
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub model: Model,
    /// In bits a second.
    pub rate: f64,
    pub attempts: u32,
    pub queue: usize,
    pub queue_time: Time,
}

impl Settings {
    /// The mean seconds of one attempt at one hop, if nothing else contends.
    pub fn hop_time(&self, bits: f64) -> f64 {
        match self.model {
            Model::Ideal => bits / self.rate,
            Model::Dcf => super::dcf::exchange_time(bits, self.rate).seconds(),
        }
    }

    pub fn read(entry: &Entry) -> Option<Self> {
        let (model, rate) = (Model::read(&entry.get("model"))?, entry.get("rate").number()?);
        entry.get("rate").require(model == Model::Ideal || RATES.contains(&rate), || {
            "is not a rate of 802.11b, which has 1, 2, 5.5 and 11 Mbit/s".into()
        })?;
        Some(Self {
            model,
            rate,
            attempts: entry.get("attempts").whole()? as u32,
            queue: entry.get("queue").count()?,
            queue_time: Time::from_seconds(entry.get("queue_time").number()?),
        })
    }
}
