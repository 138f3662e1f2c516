//! What a job reports, as text or as JSON.

use std::fmt::Write;

use serde_json::{Map, Value, json};

use crate::number::Number;
use crate::residual::Residual;

/// A longer list shows only its two ends as text.
const MAX_VALUES_SHOWN: usize = 512;
const LINES_AT_EACH_END: usize = 2;
const LINE_WIDTH: usize = 100;

#[derive(Default)]
pub(crate) struct Summary {
    lines: Vec<String>,
    json: Map<String, Value>,
}

impl Summary {
    /// `key` is the name in JSON; the text has spaces for its underscores.
    pub(crate) fn add(&mut self, key: &str, text: impl AsRef<str>, value: impl Into<Value>) {
        self.lines.push(format!("{:<17} {}", key.replace('_', " ") + ":", text.as_ref()).replace(" \n", "\n"));
        self.json.insert(key.into(), value.into());
    }

    pub(crate) fn add_plain(&mut self, key: &str, value: impl Into<Value> + ToString) {
        self.add(key, value.to_string(), value);
    }

    /// In JSON a complex value is a pair, and NaN or infinity is null.
    pub(crate) fn add_values<T: Number>(&mut self, key: &str, values: &[T]) {
        let show = |value: &T| match value.to_wide() {
            value if T::IS_COMPLEX => format!("{:>29}", format!("{:.6e}{:+.6e}i", value.re, value.im)),
            value => format!("{:>14.6e}", value.re),
        };
        let per_line = LINE_WIDTH / show(&T::default()).len();
        let lines = |values: &[T]| -> String {
            values.chunks(per_line).map(|line| "\n".to_owned() + &line.iter().map(show).collect::<String>()).collect()
        };
        let mut text = values.len().to_string();
        if values.len() <= MAX_VALUES_SHOWN {
            text += &lines(values);
        } else {
            let end = LINES_AT_EACH_END * per_line;
            write!(text, "{}\n  ...{}", lines(&values[..end]), lines(&values[values.len() - end..])).ok();
        }
        let wide = values.iter().map(|value| value.to_wide());
        self.add(
            key,
            text,
            wide.map(|z| if T::IS_COMPLEX { json!([z.re, z.im]) } else { json!(z.re) }).collect::<Value>(),
        );
    }

    pub(crate) fn add_residual(&mut self, formula: &str, residual: Residual) {
        let estimated = if residual.is_estimate { ", estimated" } else { "" };
        self.add("residual", format!("{:.2e} = {formula}{estimated}", residual.relative), residual.relative);
        self.json.insert("residual_is_estimate".into(), residual.is_estimate.into());
    }

    pub(crate) fn render(self, as_json: bool) -> String {
        if as_json { Value::from(self.json).to_string() } else { self.lines.join("\n") }
    }
}

pub(crate) fn show_shape(shape: &[usize]) -> String {
    match shape {
        [] => "a single number".into(),
        [length] => format!("a vector of {length}"),
        [count, rows, cols] => format!("{count} matrices of {rows} x {cols}"),
        _ => shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" x "),
    }
}
