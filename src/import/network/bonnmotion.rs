//! BonnMotion's own format: a node on each line, as time, x and y over and over.

use super::{FoundNode, Place, SECONDS, Survey, number, on_line};
use crate::base::schema::Range;

fn rows(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'));
    lines.map(|(number, line)| (number, line.split_whitespace().collect()))
}

/// Every node starts at time 0, which no list of positions or of links looks like, unless its lines are short.
pub fn is_bonnmotion(text: &str) -> bool {
    let starts_at_0 = |cells: &[&str]| cells[0].parse() == Ok(0.0);
    let is_marked = text.starts_with("#3D") || rows(text).any(|(_, cells)| cells.len() >= 6 || cells[0] == "0.0");
    is_marked && rows(text).take(20).all(|(_, cells)| starts_at_0(&cells))
}

pub fn read(text: &str) -> Result<Survey, String> {
    let width = if text.starts_with("#3D") { 4 } else { 3 };
    let mut survey = Survey { format: "BonnMotion movement", ..Survey::default() };
    for (line, cells) in rows(text) {
        if !cells.len().is_multiple_of(width) {
            return Err(on_line(
                line,
                format!("has {} numbers, but each waypoint takes {width}; is it cut off?", cells.len()),
            ));
        }
        let waypoint = |cells: &[&str]| {
            Ok((
                number("time", cells[0], SECONDS)?,
                [number("x", cells[1], Range::ANY)?, number("y", cells[2], Range::ANY)?],
            ))
        };
        let track: Vec<_> =
            cells.chunks(width).map(waypoint).collect::<Result<_, String>>().map_err(|cause| on_line(line, cause))?;
        if let Some(pair) = track.windows(2).find(|pair| pair[1].0 < pair[0].0) {
            return Err(on_line(line, format!("goes back in time, from {} s to {} s", pair[0].0, pair[1].0)));
        }
        survey.nodes.push(FoundNode {
            line,
            id: survey.nodes.len().to_string(),
            place: Some(Place::Metres(track[0].1)),
            track,
            ..FoundNode::default()
        });
    }
    survey.notes.extend((width == 4).then(|| "Skipped the heights.".to_owned()));
    Ok(survey)
}
