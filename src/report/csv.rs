//! Results as tidy CSV: one row for each metric of each point.

use serde_json::Value;

use crate::scenario::Outline;
use crate::sim::Unit;
use crate::study::Results;

pub fn to_csv(outline: &Outline, results: &Results) -> String {
    let keys = outline.sweep.axes.iter().flat_map(|axis| &axis.keys).map(|key| inert(key));
    let columns = ["status", "metric", "unit", "mean", "low", "high", "n", "exact", "approx"].map(str::to_owned);
    let rows = results.points.iter().flat_map(|result| {
        outline.study.measures().iter().filter_map(move |measure| {
            let metric = result.metrics.get(measure.name)?;
            let unit = if let Unit::Of(dimension) = measure.unit { dimension.unit() } else { "" };
            let swept = result.at.values().map(|value| value.as_str().map_or_else(|| value.to_string(), inert));
            let number = |value: Option<f64>| value.map(|value| Value::from(value).to_string()).unwrap_or_default();
            let words = [result.status.word(), measure.name, unit].map(str::to_owned);
            let runs = metric.n.map(|runs| runs.to_string()).unwrap_or_default();
            let numbers = [
                number(metric.mean),
                number(metric.low),
                number(metric.high),
                runs,
                number(metric.exact),
                number(metric.approx),
            ];
            Some(swept.chain(words).chain(numbers).collect::<Vec<String>>())
        })
    });
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [keys.chain(columns).collect()].into_iter().chain(rows) {
        writer.write_record(row).expect("all rows have the same length");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory can be written")).into_owned()
}

/// Text that a spreadsheet will not take for a formula.
fn inert(text: &str) -> String {
    if text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}
