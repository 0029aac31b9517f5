//! The text of a Word document, with tables as Markdown rows.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use quick_xml::Reader;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::Event;
use zip::ZipArchive;
use zip::result::ZipError;

use super::{MAX_UNPACKED, too_large_unpacked};

const BROKEN: &str = "the DOCX file is broken";

pub(super) fn text(bytes: &[u8]) -> Result<String> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).context(BROKEN)?;
    // Word on the web numbers the part.
    let name = ["word/document.xml", "word/document2.xml"]
        .into_iter()
        .find(|name| archive.index_for_name(name).is_some());
    let part =
        match archive.by_name(name.context("the file is a ZIP archive but not a Word document")?) {
            Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => {
                bail!("the file is encrypted; save it without a password")
            }
            part => part.context(BROKEN)?,
        };
    // The size that the archive states may be false, so the read has its own limit.
    ensure!(part.size() <= MAX_UNPACKED as u64, too_large_unpacked());
    let mut xml = Vec::new();
    part.take(MAX_UNPACKED as u64 + 1).read_to_end(&mut xml).context(BROKEN)?;
    ensure!(xml.len() <= MAX_UNPACKED, too_large_unpacked());
    let text = body(&encoding_rs::UTF_8.decode(&xml).0).context(BROKEN)?;
    ensure!(
        text.contains(char::is_alphanumeric),
        "the document has no text; if it holds scanned pages, run OCR on them first"
    );
    Ok(text)
}

fn body(xml: &str) -> Result<String> {
    let mut reader = Reader::from_str(xml);
    let mut text = String::new();
    let (mut in_text, mut cells, mut depth) = (false, 0_usize, 0_usize);
    loop {
        match reader.read_event()? {
            // Text that a tracked change removed, a text box's second copy, and tab stops.
            Event::Start(tag)
                if matches!(
                    tag.local_name().into_inner(),
                    "del" | "moveFrom" | "Fallback" | "tabs"
                ) =>
            {
                reader.read_to_end(tag.name())?;
            }
            Event::Start(tag) => {
                depth += 1;
                match tag.local_name().into_inner() {
                    "t" => in_text = true,
                    "tr" => text.push_str("| "),
                    "tc" => cells += 1,
                    _ => {}
                }
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                match tag.local_name().into_inner() {
                    "t" => in_text = false,
                    "p" if cells > 0 => text.push(' '),
                    "p" => text.push_str("\n\n"),
                    "tr" => text.push('\n'),
                    "tc" => {
                        cells = cells.saturating_sub(1);
                        text.push_str("| ");
                    }
                    _ => {}
                }
            }
            Event::Empty(tag) => match tag.local_name().into_inner() {
                "tab" => text.push('\t'),
                "br" | "cr" => text.push('\n'),
                "noBreakHyphen" => text.push('-'),
                _ => {}
            },
            Event::Text(run) if in_text => text.push_str(&run),
            Event::CData(run) if in_text => text.push_str(&run),
            Event::GeneralRef(entity) if in_text => match entity.resolve_char_ref()? {
                Some(c) => text.push(c),
                None => text.push_str(
                    resolve_xml_entity(&entity).context("it uses an unknown XML entity")?,
                ),
            },
            Event::Eof if depth > 0 => bail!("its text is cut off"),
            Event::Eof => return Ok(text),
            _ => {}
        }
    }
}
