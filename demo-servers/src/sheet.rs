//! Reads CSV files as spreadsheets save them.

mod cell;
mod header;
mod rows;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::encoding::encoding_of;

pub(crate) use cell::{is_rounded, quote, whole_number};
pub(crate) use header::Column;

const MAX_MIB: u64 = 512;

/// Labels of the summary rows that reports put below their data.
const TOTALS: [&str; 6] = ["total", "totals", "grand total", "合计", "总计", "小计"];

/// The bytes of a file that is small enough to be a sheet.
pub(crate) fn load(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    let limit = MAX_MIB << 20;
    let size = file.metadata()?.len();
    ensure!(size <= limit, "the file is larger than {MAX_MIB} MiB");
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe reports no size.
    let size = file.take(limit + 1).read_to_end(&mut bytes)? as u64;
    ensure!(size <= limit, "the file is larger than {MAX_MIB} MiB");
    Ok(bytes)
}

/// Hands `visit` the number of each data row, as a spreadsheet shows it, and its cells under
/// `columns`, none of them empty. The first column is the one that identifies a row.
pub(crate) fn for_each_row<const N: usize>(
    bytes: &[u8],
    columns: [Column; N],
    mut visit: impl FnMut(u32, [&str; N]) -> Result<()>,
) -> Result<()> {
    let (text, encoding, malformed) = encoding_of(bytes).decode(bytes);
    let (header, mut rows) = header::find(&text, &columns)?;
    let mut has_data = false;
    while let Some(row) = rows.next()? {
        let number = row.number;
        let cells = header.positions.map(|position| row.cell(position));
        let is_total = match cells[0] {
            "" => row.cells().any(is_total_label),
            key => is_total_label(key),
        };
        if is_total || cells.iter().all(|cell| cell.is_empty()) {
            continue;
        }
        ensure!(
            row.cells().skip(header.width).all(str::is_empty),
            "row {number} has more cells than the header in row {}: \
             put quotes around a value that contains the separator",
            header.row
        );
        ensure!(!cells[0].is_empty(), "row {number} has no {}", columns[0].name);
        for (cell, Column { name, .. }) in cells.iter().zip(&columns) {
            if cell.is_empty() {
                bail!("row {number} has no {name} for {}", quote(cells[0]));
            } else if cell::is_formula_error(cell) {
                bail!("row {number}: the {name} is the spreadsheet error {cell}");
            } else if malformed && cell.contains(char::REPLACEMENT_CHARACTER) {
                let encoding = encoding.name();
                bail!("row {number}: the {name} is cut short or is not {encoding} text");
            }
        }
        visit(number, cells).with_context(|| format!("row {number}"))?;
        has_data = true;
    }
    ensure!(has_data, "no rows follow the header in row {}", header.row);
    Ok(())
}

fn is_total_label(cell: &str) -> bool {
    let label = cell.trim_end_matches([':', '：']);
    TOTALS.iter().any(|total| label.eq_ignore_ascii_case(total))
}
