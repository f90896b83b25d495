//! Dates and times in their usual spellings.

use jiff::civil::Date;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const DAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// Seconds since 1970, if the day comes first and if the month does. Each is NaN where that is no date. A time
/// without an offset counts as UTC, and one without a date is on the first day.
pub fn parse(text: &str) -> Option<[f64; 2]> {
    let (date, seconds) = match text.find(':') {
        Some(colon) => {
            let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
            let date_only = date.strip_suffix(['T', 't']).unwrap_or(date);
            (date_only, time_of_day(&text[date.len()..])?)
        }
        None => (text, 0.0),
    };
    let days = if date.is_empty() { [0.0; 2] } else { days(date)? };
    Some(days.map(|days| days * 86_400.0 + seconds)).filter(|both| both.iter().any(|time| !time.is_nan()))
}

fn is_short_for(word: &str, name: &str) -> bool {
    word.len() >= 3 && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

fn days(text: &str) -> Option<[f64; 2]> {
    let (mut numbers, mut count, mut named) = ([(0, 0); 3], 0, None);
    for word in text.split([' ', '-', '/', '.', ',']).filter(|word| !word.is_empty()) {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
        if let Ok(number) = digits.parse::<i16>() {
            *numbers.get_mut(count)? = (number, digits.len());
            count += 1;
        } else if let Some(month) = MONTHS.iter().position(|name| is_short_for(word, name)) {
            named = Some(month as i16 + 1);
        } else if word != "at" && !DAYS.iter().any(|name| is_short_for(word, name)) {
            return None;
        }
    }
    let day = |(year, digits): (i16, usize), month: i16, day: i16| {
        let year = if digits == 2 { year + if year < 70 { 2000 } else { 1900 } } else { year };
        let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok().filter(|_| digits % 2 == 0)?;
        Some(date.duration_since(Date::constant(1970, 1, 1)).as_secs() as f64 / 86_400.0)
    };
    let both = match (&numbers[..count], named) {
        (&[year @ (_, 4), (date, _)] | &[(date, _), year], Some(month)) => [day(year, month, date); 2],
        (&[year @ (_, 4), (month, _), (date, _)], None) => [day(year, month, date); 2],
        // Nobody who writes points puts the month first.
        (&[(date, _), (month, _), year], None) if text.contains('.') => [day(year, month, date); 2],
        (&[(a, _), (b, _), year], None) => [day(year, b, a), day(year, a, b)],
        _ => return None,
    };
    Some(both.map(|day| day.unwrap_or(f64::NAN)))
}

/// Seconds from midnight UTC, for text such as `14:05`, `2:05:30.5 PM` or `14:05:30+01:00`.
fn time_of_day(text: &str) -> Option<f64> {
    let (clock, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len()));
    let mut parts = clock.splitn(3, ':');
    let (mut hours, minutes) = (parts.next()?.parse::<u8>().ok()?, parts.next()?.parse::<u8>().ok()?);
    let seconds = parts.next().map_or(Ok(0.0), |part| part.parse().or_else(|_| part.replace(',', ".").parse())).ok()?;
    let lower = rest.trim().to_ascii_lowercase();
    let mut zone = lower.as_str();
    if let Some((half, rest)) =
        ["am", "a.m.", "pm", "p.m."].iter().find_map(|half| Some((half, zone.strip_prefix(half)?)))
    {
        hours = Some(hours).filter(|hours| (1..=12).contains(hours))? % 12 + if half.starts_with('p') { 12 } else { 0 };
        zone = rest.trim_start();
    }
    let zone = ["z", "utc", "gmt"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    let offset = match zone.replace(':', "") {
        digits if digits.is_empty() => 0,
        digits => {
            let number: i32 = digits.parse().ok().filter(|_| digits.starts_with(['+', '-']) && digits.len() <= 5)?;
            if digits.len() <= 3 { number * 60 } else { number / 100 * 60 + number % 100 }
        }
    };
    let minutes_utc = i32::from(hours) * 60 + i32::from(minutes) - offset;
    (hours <= 24 && minutes < 60 && seconds < 61.0).then(|| f64::from(minutes_utc) * 60.0 + seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_spellings_give_the_same_instant() {
        let spellings = [
            "2024-02-29T14:05:00Z",
            "2024-02-29 14:05",
            "2024/2/29 15:35:00.000+01:30",
            "2024-02-29T09:05:00-0500",
            "29.02.2024 14:05:00,0",
            "Thu, 29 Feb 2024 14:05:00 GMT",
            "February 29th, 2024 at 2:05 PM",
            "29-Feb-24 14:05 UTC",
        ];
        for text in spellings {
            assert_eq!(parse(text), Some([1_709_215_500.0; 2]), "{text}");
        }
    }

    #[test]
    fn gives_both_readings_of_slashes_and_none_of_nonsense() {
        assert_eq!(parse("01/02/1970 12:00 am"), Some([31.0 * 86_400.0, 86_400.0]));
        assert!(parse("2/13/2024").is_some_and(|[day_first, month_first]| day_first.is_nan() && month_first > 0.0));
        for text in ["2023-02-29", "13/13/2024", "2024-01-01 25:00", "2024-01-01 10:00 CET", "noon", "é:é"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
