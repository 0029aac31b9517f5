//! Calendar dates in the forms that contracts use.

use jiff::civil::Date;

use super::numerals;
use crate::doc_analyzer::rules::{key, rule};
use crate::doc_analyzer::text::{Document, Span};

/// Where the text gives a date.
pub(super) fn find(doc: &Document) -> Vec<Span> {
    rule("date.any").find_iter(&doc.lower).map(|found| found.range()).collect()
}

/// How a text writes dates such as 01/02/2024.
#[derive(Clone, Copy)]
pub(super) enum Order {
    MonthFirst,
    DayFirst,
}

/// The one order in which all of a text's dates can be read, as 07/31/2024 shows.
pub(super) fn order(doc: &Document, dates: &[Span]) -> Option<Order> {
    let texts = || dates.iter().take(200).map(|date| doc.lower(date));
    let refutes = |order| {
        texts().any(|text| parse(text, Some(order)).is_none() && parse(text, None).is_some())
    };
    match (refutes(Order::DayFirst), refutes(Order::MonthFirst)) {
        (true, false) => Some(Order::MonthFirst),
        (false, true) => Some(Order::DayFirst),
        _ => None,
    }
}

/// The day that a date names; `None` if there is no such day or, for want of an order, two.
pub(super) fn parse(text: &str, order: Option<Order>) -> Option<Date> {
    let fields: Vec<&str> =
        rule("date.field").find_iter(text).map(|field| field.as_str()).collect();
    let [first, second, third] = fields[..] else { return None };
    let month_name = |field: &str| key("month.names", field.get(..3)?);
    let (year, month, day) = if let Some(month) = month_name(first) {
        (third, month, second)
    } else if let Some(month) = month_name(second) {
        (third, month, first)
    } else if first.chars().count() == 4 {
        (first, second, third)
    } else {
        return match (order, date(third, first, second), date(third, second, first)) {
            (Some(Order::MonthFirst), date, _) | (Some(Order::DayFirst), _, date) => date,
            (None, Some(one), Some(other)) if one != other => None,
            (None, one, other) => one.or(other),
        };
    };
    date(year, month, day)
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    let number = |field| numerals::chinese(field).or_else(|| numerals::english(field));
    let month = if month == "元" { 1.0 } else { number(month)? };
    Date::new(number(year)? as i16, month as i8, number(day)? as i8).ok()
}
