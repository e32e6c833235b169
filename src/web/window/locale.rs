//! `toLocaleString` as Chromium has it for US English. The engine ignores locales and options.

use std::rc::Rc;

use crate::web::bindings::{Call, Realm};
use crate::web::engine::{self, Object, Result, Value};

const FRACTION_OPTIONS: [&str; 2] = ["minimumFractionDigits", "maximumFractionDigits"];

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let replace = |class, name, body: fn(&Call) -> Result<String>| {
        let prototype = realm.global.get::<_, Object>(class)?.get::<_, Object>("prototype")?;
        prototype.set(name, realm.function(name, body)?)
    };
    replace("Number", "toLocaleString", number)?;
    replace("BigInt", "toLocaleString", format_big_int)?;
    replace("Date", "toLocaleString", |call| date_with(call, &[day, time]))?;
    replace("Date", "toLocaleDateString", |call| date_with(call, &[day]))?;
    replace("Date", "toLocaleTimeString", |call| date_with(call, &[time]))
}

/// Throws unless the locale is US English and every option is one of `known`.
fn check_arguments(call: &Call, known: &[&str]) -> Result<()> {
    let locale = call.optional_string(0)?.unwrap_or_default();
    if !["", "en", "en-US"].iter().any(|english| english.eq_ignore_ascii_case(&locale)) {
        return Err(call.fail("NotSupportedError", &format!("The locale '{locale}' is not supported; en-US is.")));
    }
    for option in call.arg(1).as_object().into_iter().flat_map(Object::keys::<String>) {
        let option = option?;
        if !known.contains(&option.as_str()) {
            return Err(call.fail("NotSupportedError", &format!("The option '{option}' is not supported.")));
        }
    }
    Ok(())
}

fn number(call: &Call) -> Result<String> {
    check_arguments(call, &FRACTION_OPTIONS)?;
    let (value, options) = (engine::to_number(&call.this())?, call.dictionary(1)?);
    let least = options.number(FRACTION_OPTIONS[0])?.unwrap_or(0.0);
    let most = options.number(FRACTION_OPTIONS[1])?.unwrap_or(least.max(3.0));
    if !(0.0 <= least && least <= most && most <= 100.0) {
        return Err(call.fail("RangeError", "The number of fraction digits is out of range."));
    }
    let sign = if value.is_sign_negative() { "-" } else { "" };
    Ok(match value {
        _ if value.is_nan() => "NaN".into(),
        _ if value.is_infinite() => format!("{sign}∞"),
        _ => format!("{sign}{}", decimal(value.abs(), least as usize, most as usize)),
    })
}

fn format_big_int(call: &Call) -> Result<String> {
    check_arguments(call, &[])?;
    let text = engine::to_string(&call.call_intrinsic("BigInt.prototype.valueOf", &call.this(), &[])?)?;
    let digits: Vec<_> = text.trim_start_matches('-').chars().collect();
    let sign = if text.starts_with('-') { "-" } else { "" };
    Ok(format!("{sign}{}", group_thousands(&digits)))
}

fn group_thousands(digits: &[char]) -> String {
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(",")
}

/// Rounds the shortest digits that name `value`, with halves going up, and groups the thousands.
fn decimal(value: f64, least: usize, most: usize) -> String {
    let text = value.to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let mut digits: Vec<char> = format!("0{whole}{fraction:0<most$.most$}").chars().collect();
    if fraction.chars().nth(most) >= Some('5') {
        let raised = digits.iter().rposition(|&digit| digit != '9').unwrap_or(0);
        digits[raised] = char::from(digits[raised] as u8 + 1);
        digits[raised + 1..].fill('0');
    }
    let (whole, fraction) =
        digits[usize::from(digits[0] == '0')..].split_at(whole.len() + usize::from(digits[0] != '0'));
    let whole = group_thousands(whole);
    let fraction = String::from_iter(fraction);
    format!("{whole}.{:0<least$}", fraction.trim_end_matches('0')).trim_end_matches('.').into()
}

fn date_with(call: &Call, parts: &[fn(&Call) -> Result<String>]) -> Result<String> {
    check_arguments(call, &[])?;
    if field(call, "getTime")?.is_nan() {
        return Ok("Invalid Date".into());
    }
    Ok(parts.iter().map(|part| part(call)).collect::<Result<Vec<_>>>()?.join(", "))
}

fn day(call: &Call) -> Result<String> {
    Ok(format!("{}/{}/{}", field(call, "getMonth")? + 1.0, field(call, "getDate")?, field(call, "getFullYear")?))
}

fn time(call: &Call) -> Result<String> {
    let (hours, minutes, seconds) = (field(call, "getHours")?, field(call, "getMinutes")?, field(call, "getSeconds")?);
    let half = if hours < 12.0 { "AM" } else { "PM" };
    Ok(format!("{}:{minutes:02}:{seconds:02} {half}", (hours + 11.0) % 12.0 + 1.0))
}

fn field(call: &Call, getter: &str) -> Result<f64> {
    let date = call.this().into_object().ok_or_else(|| call.illegal_invocation())?;
    engine::to_number(&engine::call(&date.get::<_, Value>(getter)?, &call.this(), &[])?)
}
