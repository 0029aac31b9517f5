//! Finds the header row, and with it the separator.

use anyhow::{Result, anyhow, ensure};

use super::cell::quote;
use super::rows::{Row, Rows};

const SEPARATORS: [u8; 3] = *b",;\t";
const MAX_HEADER_ROW: u32 = 100;

/// A column that a file must have.
pub(crate) struct Column {
    /// What messages call it.
    pub(crate) name: &'static str,
    /// Its possible headings. Where a file has several, the earliest here is read.
    pub(crate) headings: &'static [&'static str],
}

pub(super) struct Header<const N: usize> {
    pub(super) row: u32,
    pub(super) width: usize,
    pub(super) positions: [usize; N],
}

/// The first row that names every column, and the rows below it.
pub(super) fn find<'a, const N: usize>(
    text: &'a str,
    columns: &[Column; N],
) -> Result<(Header<N>, Rows<'a>)> {
    ensure!(!text.trim().is_empty(), "the file is empty");
    // The complaint about the row that looks most like a header: by columns named, then by cells.
    let mut nearest = ((0, 0), anyhow!("the file has no header row"));
    for separator in SEPARATORS {
        let mut rows = Rows::new(text, separator);
        loop {
            let row = match rows.next() {
                Ok(Some(row)) if row.number <= MAX_HEADER_ROW => row,
                Err(broken) if nearest.0 == (0, 0) => {
                    nearest.1 = broken;
                    break;
                }
                // Under the wrong separator, quotes may well look broken.
                _ => break,
            };
            let headings: Vec<_> = row.cells().map(fold).collect();
            let found = columns.each_ref().map(|column| column.position(&headings));
            let Some(missing) = found.iter().position(Option::is_none) else {
                let positions = found.map(Option::unwrap_or_default);
                return Ok((Header::new(row, &headings, positions)?, rows));
            };
            let likeness = (
                found.iter().flatten().count(),
                headings.iter().filter(|text| !text.is_empty()).count(),
            );
            if likeness > nearest.0 {
                nearest = (likeness, columns[missing].missing_from(row));
            }
        }
    }
    ensure!(
        !text.contains('\0'),
        "the file is not CSV text: in the spreadsheet, save it as \"CSV UTF-8\""
    );
    Err(nearest.1)
}

impl<const N: usize> Header<N> {
    fn new(row: &Row, headings: &[String], positions: [usize; N]) -> Result<Self> {
        for position in positions {
            ensure!(
                !headings[position + 1..].contains(&headings[position]),
                "row {} has two columns headed {}: rename one",
                row.number,
                quote(row.cell(position))
            );
        }
        Ok(Self { row: row.number, width: headings.len(), positions })
    }
}

impl Column {
    fn position(&self, headings: &[String]) -> Option<usize> {
        let mut wanted = self.headings.iter().copied().map(fold);
        wanted.find_map(|wanted| headings.iter().position(|heading| *heading == wanted))
    }

    fn missing_from(&self, row: &Row) -> anyhow::Error {
        let cells = row.cells().filter(|cell| !cell.is_empty());
        let seen: Vec<_> = cells.take(12).map(quote).collect();
        anyhow!(
            "row {} ({}) has no {} column: head it with one of {}",
            row.number,
            seen.join(", "),
            self.name,
            self.headings.join(", ")
        )
    }
}

/// Makes `Order No.`, `order_no` and `ORDERNO` one heading.
fn fold(heading: &str) -> String {
    let letters = heading.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}
