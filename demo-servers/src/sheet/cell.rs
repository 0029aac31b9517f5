//! Undoes what spreadsheets and exporters do to a single value.

/// The value without its padding, and without the `="007"`, `'007` or `` `007 `` that exporters
/// write to keep a spreadsheet from taking it for a number.
pub(super) fn clean(cell: &str) -> &str {
    let cell = trim(cell);
    let opened = cell.strip_prefix("=\"").or(cell.strip_prefix('"'));
    match opened.and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.contains('"') => trim(inner),
        _ => match cell.strip_prefix(['\'', '`']) {
            Some(rest) if !rest.contains(['\'', '`']) => rest,
            _ => cell,
        },
    }
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| {
        let is_invisible = matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}');
        c.is_whitespace() || is_invisible || matches!(c, '\0' | '\u{1a}' | '\u{feff}')
    })
}

pub(super) fn is_formula_error(cell: &str) -> bool {
    matches!(
        cell,
        "#N/A" | "#REF!" | "#VALUE!" | "#NAME?" | "#DIV/0!" | "#NUM!" | "#NULL!" | "#SPILL!"
    )
}

/// A whole number however it was formatted: `18`, `18.0`, `18,00`, `1.8E+01`, `１８`, `25,070,601`.
/// Not `1,000` or `1.000`, each of which is one in some countries and a thousand in others.
pub(crate) fn whole_number(cell: &str) -> Option<u32> {
    if let Ok(number) = cell.parse() {
        return Some(number);
    }
    let text: String = cell.chars().map(narrow).collect();
    let groups: Vec<_> = text.split([',', '.', ' ', '\u{a0}', '\u{202f}']).collect();
    let is_group = |group: &&str| group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit());
    if groups[0].len() <= 3 && groups[1..].iter().all(is_group) {
        // Mixed marks, as in 1,000.000, end in a fraction.
        let is_mixed = text.contains(',') && text.contains('.');
        if groups.len() == 2 || is_mixed {
            return None;
        } else if groups.len() > 2 {
            return groups.concat().parse().ok();
        }
    }
    let number: f64 = text.replace(',', ".").parse().ok()?;
    (f64::from(number as u32) == number).then_some(number as u32)
}

/// Whether a number was shortened to the like of `2.51E+07`, which no longer identifies anything.
pub(crate) fn is_rounded(cell: &str) -> bool {
    let Some((mantissa, exponent)) = cell.split_once(['E', 'e']) else {
        return false;
    };
    // 1E5 may well be a code. Spreadsheets write 1E+05, and programs 1.0E5.
    let is_scientific = (exponent.starts_with('+') || mantissa.contains(['.', ',']))
        && mantissa.replace(',', ".").parse::<f64>().is_ok();
    let digits = mantissa.bytes().filter(u8::is_ascii_digit).count();
    is_scientific && exponent.parse().is_ok_and(|power: usize| digits <= power)
}

/// Chinese input methods type digits at full width.
fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        _ => c,
    }
}

/// A value as a message shows it: quoted, escaped and short.
pub(crate) fn quote(value: &str) -> String {
    match value.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &value[..end]),
        None => format!("{value:?}"),
    }
}
