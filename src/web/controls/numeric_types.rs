//! The input types whose values are numbers, dates or times.
//!
//! <https://html.spec.whatwg.org/multipage/common-microsyntaxes.html#dates-and-times>

use std::ops::RangeInclusive;

const SECONDS_PER_DAY: f64 = 86_400.0;

#[derive(Clone, Copy, PartialEq)]
pub enum NumericType {
    Number,
    Date,
    Month,
    Week,
    Time,
    DateTimeLocal,
}

impl NumericType {
    /// `keyword` is a `type` attribute in lower case.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "number" => Self::Number,
            "date" => Self::Date,
            "month" => Self::Month,
            "week" => Self::Week,
            "time" => Self::Time,
            "datetime-local" => Self::DateTimeLocal,
            _ => return None,
        })
    }

    pub fn default_step(self) -> f64 {
        if matches!(self, Self::Time | Self::DateTimeLocal) { 60.0 } else { 1.0 }
    }

    /// Converts a valid value to the unit of the `step` attribute: days, months, weeks or seconds.
    pub fn parse(self, text: &str) -> Option<f64> {
        match self {
            Self::Number => parse_number(text),
            Self::Date => parse_date(text).map(f64::from),
            Self::Month => parse_month(text).map(|(year, month)| f64::from(year * 12 + month - 1) - 1970.0 * 12.0),
            Self::Week => parse_week(text),
            Self::Time => parse_time(text),
            Self::DateTimeLocal => {
                let (date, time) = text.split_once(['T', ' '])?;
                Some(f64::from(parse_date(date)?) * SECONDS_PER_DAY + parse_time(time)?)
            }
        }
    }
}

/// Rust's grammar also allows a plus sign, a point with no digit after it, and the names of non-finite values.
fn parse_number(text: &str) -> Option<f64> {
    let has_bare_point = text.split_once('.').is_some_and(|(_, rest)| !rest.starts_with(|c: char| c.is_ascii_digit()));
    text.parse().ok().filter(|number: &f64| number.is_finite() && !text.starts_with('+') && !has_bare_point)
}

fn parse_digits(text: &str, lengths: RangeInclusive<usize>, values: RangeInclusive<i32>) -> Option<i32> {
    let is_well_formed = lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|value| is_well_formed && values.contains(value))
}

/// The last year is the last that `Date` can represent.
fn parse_year(text: &str) -> Option<i32> {
    parse_digits(text, 4..=6, 1..=275_760)
}

fn parse_month(text: &str) -> Option<(i32, i32)> {
    let (year, month) = text.split_once('-')?;
    Some((parse_year(year)?, parse_digits(month, 2..=2, 1..=12)?))
}

/// The days from 1970-01-01 to the first day of `month`, which may be 13.
fn count_days(year: i32, month: i32) -> i32 {
    // Years that start in March have their leap day last.
    let march_year = year - i32::from(month <= 2);
    let months_since_march = (month + 9) % 12;
    let leap_day_count = march_year / 4 - march_year / 100 + march_year / 400;
    march_year * 365 + leap_day_count + (153 * months_since_march + 2) / 5 - 719_468
}

fn parse_date(text: &str) -> Option<i32> {
    let (year_and_month, day) = text.rsplit_once('-')?;
    let (year, month) = parse_month(year_and_month)?;
    let first_day = count_days(year, month);
    Some(first_day + parse_digits(day, 2..=2, 1..=count_days(year, month + 1) - first_day)? - 1)
}

fn parse_week(text: &str) -> Option<f64> {
    let (year, week) = text.split_once("-W")?;
    let year = parse_year(year)?;
    // Week 1 contains 4 January, and week 0 of this count starts on Monday 1969-12-29.
    let get_first_week = |year| (count_days(year, 1) + 6).div_euclid(7);
    let week_count = get_first_week(year + 1) - get_first_week(year);
    Some(f64::from(get_first_week(year) + parse_digits(week, 2..=2, 1..=week_count)? - 1))
}

fn parse_time(text: &str) -> Option<f64> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let (seconds, fraction) = seconds.split_once('.').unwrap_or((seconds, "0"));
    let whole_minutes = parse_digits(hours, 2..=2, 0..=23)? * 60 + parse_digits(minutes, 2..=2, 0..=59)?;
    let whole_seconds = whole_minutes * 60 + parse_digits(seconds, 2..=2, 0..=59)?;
    let fraction = f64::from(parse_digits(fraction, 1..=3, 0..=999)?) / 10_f64.powi(fraction.len() as i32);
    Some(f64::from(whole_seconds) + fraction)
}
