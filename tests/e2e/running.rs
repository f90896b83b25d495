//! The Allocate tab's replays.

use crate::harness::{Page, example, link_to};

async fn picture(page: &Page, figure: &str) -> serde_json::Value {
    page.evaluate(&format!("document.querySelector('#figure-{figure} canvas').toDataURL()")).await
}

#[tokio::test]
async fn dragging_along_the_timeline_moves_the_diagram_and_the_lattice() {
    let page = Page::open(&link_to(&example("running-recovery", &["replications=1"]))).await;
    page.expect(".answer", "With 2 moves a run, the adaptive one breaks a hard constraint").await;
    page.expect(".listing", "moves A out of the sensor network").await;
    page.press("Pause").await;
    page.press("Back to the start").await;
    page.expect(".clock", "0.0").await;
    let start = [picture(&page, "query").await, picture(&page, "lattice").await];
    page.drag("timeline", [0.2, 0.3], [0.55, 0.3]).await;
    page.expect(".clock", "12.").await;
    page.until("both figures to follow", async || {
        picture(&page, "query").await != start[0] && picture(&page, "lattice").await != start[1]
    })
    .await;
    page.drag("timeline", [0.55, 0.3], [0.9, 0.3]).await;
    page.until("the aggregate to be back", async || picture(&page, "query").await == start[0]).await;
}
