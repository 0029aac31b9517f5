//! Splits text into rows, numbered as a spreadsheet numbers them.

use anyhow::{Result, ensure};
use csv::{Reader, ReaderBuilder, StringRecord};

use super::cell;

pub(super) struct Rows<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    row: Row,
}

#[derive(Default)]
pub(super) struct Row {
    pub(super) number: u32,
    record: StringRecord,
}

impl<'a> Rows<'a> {
    pub(super) fn new(text: &'a str, separator: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let row = Row::default();
        Self { text, reader, row }
    }

    pub(super) fn next(&mut self) -> Result<Option<&Row>> {
        let start = self.offset();
        if !self.reader.read_record(&mut self.row.record)? {
            return Ok(None);
        }
        self.row.number += 1 + empty_lines_at(self.text.as_bytes(), start);
        ensure!(
            quotes_are_closed(&self.row.record, &self.text[start..self.offset()]),
            "row {} opens a quotation mark that it does not close",
            self.row.number
        );
        Ok(Some(&self.row))
    }

    fn offset(&self) -> usize {
        self.reader.position().byte() as usize
    }
}

impl Row {
    /// The cell at `position`. Spreadsheets may leave out a row's empty last cells.
    pub(super) fn cell(&self, position: usize) -> &str {
        self.record.get(position).map_or("", cell::clean)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(cell::clean)
    }
}

/// The parser passes over empty lines, but each is a row to the user.
fn empty_lines_at(text: &[u8], start: usize) -> u32 {
    (start..text.len())
        .take_while(|&at| matches!(text[at], b'\r' | b'\n'))
        .filter(|&at| text[at] == b'\r' || !text[..at].ends_with(b"\r"))
        .count() as u32
}

/// The parser lets a stray quote swallow the rows below it. A cell that really has several lines
/// stands in the source as a writer would have quoted it.
fn quotes_are_closed(record: &StringRecord, mut source: &str) -> bool {
    let has_line_break = |cell: &&str| cell.bytes().any(|byte| matches!(byte, b'\r' | b'\n'));
    record.iter().filter(has_line_break).all(|cell| {
        let quoted = format!("\"{}\"", cell.replace('"', "\"\""));
        let found = source.split_once(&quoted);
        found.map(|(_, rest)| source = rest).is_some()
    })
}
