//! "How this is computed": each study's formulas, assumptions and departures from its paper, in brief.
//! `docs/models.md` has them in full.

use crate::scenario::StudyKind;

pub struct Method {
    pub source: &'static str,
    /// Each formula, after the words that lead to it.
    pub formulas: &'static [(&'static str, &'static str)],
    pub assumptions: &'static [&'static str],
    pub departures: &'static [&'static str],
}

pub fn method(study: StudyKind) -> &'static Method {
    match study {
        StudyKind::Allocation => &ALLOCATION,
        StudyKind::Offload => &OFFLOAD,
        StudyKind::Mesh => &MESH,
    }
}

const ALLOCATION: Method = Method {
    source: "Lindner, Velke and Meyer-Wegener, “Operator Allocation in Borealis with Integrated Sensor Network Query \
             Processors”, section 3.",
    formulas: &[
        ("Each score S becomes a quality of service, held between 0 and 1:", "QoS = (S − worst) / (best − worst)"),
        ("With each weight divided by the largest, n scores give the rating:", "r = Σ wᵢ·QoSᵢ / n"),
    ],
    assumptions: &[
        "An allocation is the set of operators in the sensor network. In space 1, an operator brings all that is \
         upstream of it. In space 2 it may pass those that it commutes with, if nothing else reads the streams between.",
        "Neighbours differ by a move (m: one operator more or less) or, in space 2, a reordering (r: one exchanged).",
        "The greedy search takes the first better neighbour until there is none, first in space 1 and then in space 2.",
        "Metrics are the scenario's measurements. An allocation without any is skipped.",
        "A score beyond its worst makes an allocation infeasible, which ranks below any feasible one. Ties go to the \
         current allocation, then to space 1, then to the fewest moves.",
    ],
    departures: &[
        "Figure 10 takes a neighbour with a lower rating, while the text maximises. Headwater maximises.",
        "The paper bounds space 2 by the number of movable operators; the bound is 2 to that power.",
    ],
};

const OFFLOAD: Method = Method {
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

const MESH: Method = Method {
    source: "Kurose, O’Keeffe, Pietzuch, Salonidis, Seetharam and Towsley, “Adaptive Data Stream Processing for Hybrid \
             Coalition Networks”, section III.",
    formulas: &[
        (
            "A node is up for a mean of T·(1 − d) and down for T·d, both exponential. If it starts up, it is up at time t with the chance:",
            "p(t) = 1 − d + d·exp(−t / (T·d·(1 − d)))",
        ),
        (
            "Exact delivery is a time average. It sums over each component C that could hold the source and the sink, with u \
             nodes up inside it and b down around it:",
            "Σ pᵘ·(1 − p)ᵇ·P(C holds a replica of every operator)",
        ),
        ("The connectivity ceiling leaves out the last factor:", "Σ pᵘ·(1 − p)ᵇ"),
    ],
    assumptions: &[
        "At every hop, a tuple takes the way with the fewest hops through all the remaining operators. If there is \
         none, it is dropped.",
        "Routes are perfect and instant, and nothing contends for the radio. Exact values ignore the time in flight.",
        "Random placement gives each replica a node of its own, anew in each run.",
        "All points meet the same random numbers. Intervals are Student's 95% intervals over independent runs.",
    ],
    departures: &[
        "The paper does not say where source and sink are, or whether they fail. Here they do not, unless you say so.",
        "The paper ran AODV under its perfect routing tables; here the routing is ideal throughout.",
        "Figure 5's data points are not available. Headwater reproduces its set-up and its stated findings.",
    ],
};
