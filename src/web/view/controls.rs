//! The controls under a figure: stepping through an algorithm, selecting a part of the system, choosing a chart.

use serde_json::json;
use yew::prelude::*;

use super::commands::commands;
use super::widgets::{Select, emits, emits_some, icon_button, slot, value_of};
use super::{Action, Choice};
use crate::base::Path;
use crate::draw::{Figure, Items, Steps};
use crate::scenario::edit::Edit;
use crate::web::session::Presentation;

/// The controls that belong under any of `figures`.
pub fn controls(figures: &[Figure], shown: &Presentation, act: &Callback<Action>) -> Html {
    let is_here = |id: &str| figures.iter().any(|figure| figure.id == id);
    let steps = shown.panels.steps.as_ref().filter(|steps| is_here(steps.figure));
    let items = shown.panels.items.as_ref().filter(|items| is_here(items.figure));
    let commands = commands(shown.panels.commands.iter().filter(|command| is_here(command.figure)), act);
    html! { <>{ slot(commands) }{ slot(steps.map(|steps| stepper(steps, shown.selection.step, act))) }{ slot(items.map(|items| list(items, act))) }{ slot(is_here("sweep").then(|| chart_choice(shown, act))) }</> }
}

fn stepper(steps: &Steps, step: Option<usize>, act: &Callback<Action>) -> Html {
    let (count, narration) = (steps.count, &steps.narration);
    // The position after the last step is the result.
    let position = step.unwrap_or(count).min(count);
    let go = act.reform(move |position: usize| Action::Choose(Choice::Step((position < count).then_some(position))));
    let oninput = emits_some(&go, |event: InputEvent| value_of(&event).parse().ok());
    html! {
        <>
            <div class="transport">
                { icon_button("rewind", "First step", emits(&go, 0)) }
                { icon_button("back", "Previous step", emits(&go, position.saturating_sub(1))) }
                { icon_button("forward", "Next step", emits(&go, position + 1)) }
                <input type="range" aria-label="Step" aria-valuetext={narration.clone()} max={count.to_string()} value={position.to_string()} {oninput} />
            </div>
            <p class="narration" aria-live="polite">{ narration.clone() }</p>
        </>
    }
}

fn list(items: &Items, act: &Callback<Action>) -> Html {
    let onselect = act.reform(|item| Action::Choose(Choice::Item(item)));
    html! { <label class="picker">{ items.label }<Select options={items.names.clone()} selected={items.selected} {onselect} /></label> }
}

/// The choices are saved in the scenario's `[chart]`.
fn chart_choice(shown: &Presentation, act: &Callback<Action>) -> Html {
    let (chart, measures) = (&shown.outline.chart, shown.outline.study.measures());
    let axes = &shown.outline.sweep.axes;
    let keys: Vec<String> = axes.iter().map(|axis| axis.written.clone()).collect();
    let (x, y, log, series) = (chart.x.unwrap_or(0), chart.y, chart.log, chart.series);
    let choose = act.reform(move |(new_x, y, log): (usize, usize, bool)| {
        let mut chart = json!({ "x": keys[new_x], "y": measures[y].name, "log": log });
        if let Some(series) = series {
            chart["series"] = keys[if series == new_x { x } else { series }].clone().into();
        }
        Action::Edit(Edit::Set(Path::of(&["chart"]), chart))
    });
    let metrics: Vec<String> = measures.iter().map(|measure| measure.label.to_owned()).collect();
    let labels: Vec<String> = axes.iter().map(|axis| axis.label.clone()).collect();
    html! {
        <div class="controls">
            <label class="picker">{ "Show" }<Select options={metrics} selected={y} onselect={choose.reform(move |y| (x, y, log))} /></label>
            if axes.len() > 1 {
                <label class="picker">{ "against" }<Select options={labels} selected={x} onselect={choose.reform(move |x| (x, y, log))} /></label>
            }
            <label class="picker"><input type="checkbox" checked={log} onchange={emits(&choose, (x, y, !log))} />{ "log" }</label>
        </div>
    }
}
