//! The offload study in words.

use super::Method;
use crate::base::words;
use crate::report::numbers::{figure, percent, show};
use crate::routing::offload::Policy;
use crate::sim::{Status, Unit};
use crate::study::PointResult;

pub const METHOD: Method = Method {
    source: "Kurose, O’Keeffe, Pietzuch, Salonidis, Seetharam and Towsley, “Adaptive Data Stream Processing for Hybrid \
             Coalition Networks”, section II.",
    formulas: &[
        ("Sensor i sends the share pᵢ to the cluster (equations 1 and 2):", "f = Σ λᵢ·pᵢ      u = Σ λᵢ·(1 − pᵢ)"),
        (
            "With each s the tuples that a queue can serve in a second, the system holds (equations 3 to 5):",
            "D = u/(s_up − u) + f/(s_manet − f) + f/(s_down − f) + f/(μ′ − f)",
        ),
        ("By Little's law:", "delay = D / Σ λᵢ"),
        (
            "In Gallager's iteration, a sensor moves traffic from its dearer way, by the marginal delays δ:",
            "Δp = step·(δ − δ_min) / δ",
        ),
    ],
    assumptions: &[
        "Arrivals are Poisson. Service times are exponential, and drawn anew at each queue. Several channels make an \
         M/M/c queue. Unequal tuple sizes make some formulas approximate, which is marked ≈.",
        "The exact values under minimum delay are those of the best fixed split. The simulation learns its split \
         online from counted arrivals, and does somewhat worse. Backpressure sees the queues, and can do better.",
        "Under backpressure a tuple joins the shorter of the uplink and MANET queues, and waits wherever the next \
         queue is no shorter than its own.",
        "Intervals are Student's 95% intervals over independent runs. An unstable system has no delay or backlog.",
    ],
    departures: &[
        "Equation 4 exchanges two sizes. As in the paper's text, the tuple crosses the MANET, and the (1 − h)·K missing \
         images cross the downlink.",
        "The paper calls D a delay, but it is a number of tuples. Headwater calls it the backlog.",
    ],
};

pub fn answer(result: &PointResult) -> Option<String> {
    let policy = Policy::from_word(result.detail.get("policy")?.as_str()?)?;
    let headroom = result.metric("headroom").exact?;
    let share = result.metric("cluster_share").best().map(|share| percent(share, 2));
    let best = result.metric("best_fixed_delay").analytic().map(|delay| show(delay, Unit::SECONDS, 3));
    let name = match policy {
        Policy::MinDelay => "Minimum delay routing",
        Policy::Fixed => "The fixed split",
        Policy::Backpressure => "Backpressure",
    };
    let Some(best) = best.filter(|_| headroom > 1.0 + 1e-9) else {
        let remedy = if headroom > 1.0 - 1e-9 {
            "the load is exactly the capacity".to_owned()
        } else {
            format!("the system carries at most {} of it", percent(headroom, 2))
        };
        return Some(format!("No routing can carry this load, and the queues grow without bound: {remedy}."));
    };
    if result.status == Status::Unstable {
        return Some(format!(
            "{name} cannot carry this load: a queue grows without bound. The best fixed split would carry it, with a delay of {best}."
        ));
    }
    let room = match headroom {
        2.0.. => format!("The load could grow {}-fold under the best routing.", words::rounded(headroom, 2)),
        _ => format!("The load could grow by {}% under the best routing.", words::rounded((headroom - 1.0) * 100.0, 2)),
    };
    let delay = result.metric("delay");
    Some(match (policy, share, figure(delay, Unit::SECONDS)) {
        (Policy::MinDelay, Some(share), _) => {
            let online = delay.mean.map(|mean| format!("; learning it online gives {}", show(mean, Unit::SECONDS, 3)));
            format!(
                "The best fixed split sends {share} of tuples to the cluster, for a mean delay of {best}{}. {room}",
                online.unwrap_or_default()
            )
        }
        (_, Some(share), Some(delay)) => {
            format!(
                "{name} sends {share} of tuples to the cluster, for a mean delay of {delay}; the best fixed split gives {best}. {room}"
            )
        }
        _ => format!(
            "{name} carries this load, and only simulation can tell its delay; the best fixed split gives {best}. {room}"
        ),
    })
}
