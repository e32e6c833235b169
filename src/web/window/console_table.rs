//! `console.table`, drawn in text.

use crate::web::bindings::Call;
use crate::web::engine::{self, Result, Value};
use crate::web::inspect;

const MAX_ROWS: usize = 1000;

/// Gives nothing if the data is not an object.
pub fn format(call: &Call) -> Result<Option<String>> {
    let Some(data) = call.arg(0).into_object() else { return Ok(None) };
    let chosen =
        call.optional(1).map(|names| call.sequence(&names)?.iter().map(engine::to_string).collect::<Result<Vec<_>>>());
    let chosen = chosen.transpose()?;
    let mut columns = [vec!["(index)".to_owned()], chosen.clone().unwrap_or_default()].concat();
    let mut rows = Vec::new();
    for entry in data.props::<String, Value>().take(MAX_ROWS) {
        let (index, item) = entry?;
        let cells = match item.as_object().filter(|item| !item.is_function()) {
            Some(item) => item.props::<String, Value>().collect::<Result<Vec<_>>>()?,
            None => vec![("Value".into(), item)],
        };
        let mut row = vec![index];
        for (name, value) in cells {
            if chosen.is_none() && !columns.contains(&name) {
                columns.push(name.clone());
            }
            if let Some(column) = columns.iter().position(|column| *column == name) {
                row.resize(row.len().max(column + 1), String::new());
                row[column] = inspect::nested(call, &value).split_whitespace().collect::<Vec<_>>().join(" ");
            }
        }
        rows.push(row);
    }

    let cell = |row: &[String], column: usize| row.get(column).cloned().unwrap_or_default();
    let width = |column| rows.iter().chain([&columns]).map(|row| cell(row, column).chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..columns.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = widths.iter().enumerate().map(|(column, &width)| format!("{:width$}", cell(row, column)));
        cells.collect::<Vec<_>>().join(" | ").trim_end().to_owned()
    };
    let rule = widths.iter().map(|&width| "-".repeat(width)).collect::<Vec<_>>().join("-+-");
    Ok(Some([line(&columns), rule].into_iter().chain(rows.iter().map(line)).collect::<Vec<_>>().join("\n")))
}
