//! The text of a PDF.
//!
//! hayro knows fonts and Chinese encodings but unpacks without limit, so lopdf unpacks first.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::{Context, InterpreterCache, InterpreterSettings, interpret_page};
use kurbo::{Affine, Rect};
use lopdf::{DecompressError, Error, LoadOptions, Object, ObjectId};

use super::canvas::{Canvas, MAX_STEPS, MAX_TIME, TooComplex};
use super::{Extracted, MAX_UNPACKED, too_large_unpacked};

const BROKEN: &str = "the PDF is broken";

pub(super) fn text(bytes: &[u8]) -> Result<Extracted> {
    catch_unwind(AssertUnwindSafe(|| read(unpack(bytes)?))).unwrap_or_else(|cause| {
        Err(match cause.is::<TooComplex>() {
            true => anyhow!(
                "the PDF is over the limit of {MAX_STEPS} characters and shapes, or of {MAX_TIME:?}"
            ),
            false => anyhow!(BROKEN),
        })
    })
}

thread_local! {
    /// What object streams may still unpack to; `None` once they are over the limit.
    /// lopdf's filter is a plain function, so it has nowhere else to keep a sum.
    static ROOM: Cell<Option<usize>> = const { Cell::new(None) };
}

/// Drops object streams past the limit before lopdf unpacks them, since it limits each but not all.
fn within_room(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    let room = ROOM.get()?;
    if let Some(stream) = object.as_stream().ok().filter(|stream| stream.dict.has_type(b"ObjStm")) {
        ROOM.set(match stream.get_plain_content_with_limit(room) {
            Ok(content) => room.checked_sub(content.len()),
            Err(Error::Decompress(DecompressError::MemoryLimitExceeded { .. })) => None,
            Err(_) => return None,
        });
    }
    ROOM.get().map(|_| (id, object.clone()))
}

fn load(bytes: &[u8], force_reconstruct: bool) -> Result<lopdf::Document> {
    const ENCRYPTED: &str = "the PDF is encrypted; save a copy without a password";
    let options = LoadOptions {
        filter: Some(within_room),
        force_reconstruct,
        ..LoadOptions::with_max_decompressed_size(MAX_UNPACKED)
    };
    ROOM.set(Some(MAX_UNPACKED));
    let loaded = lopdf::Document::load_mem_with_options(bytes, options);
    ensure!(ROOM.get().is_some(), too_large_unpacked());
    let pdf = match loaded {
        Err(Error::Decompress(DecompressError::MemoryLimitExceeded { .. })) => {
            return Err(too_large_unpacked());
        }
        Err(Error::InvalidPassword | Error::Decryption(_)) => bail!(ENCRYPTED),
        loaded => loaded.context(BROKEN)?,
    };
    ensure!(!pdf.is_encrypted(), ENCRYPTED);
    Ok(pdf)
}

/// The same PDF, decrypted, with its streams unpacked and its images emptied.
fn unpack(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut pdf = load(bytes, false)?;
    // With a filter, lopdf no longer mends a wrong cross-reference table unasked.
    if pdf.page_iter().next().is_none() {
        pdf = load(bytes, true)?;
    }
    let mut room = MAX_UNPACKED;
    for stream in pdf.objects.values_mut().filter_map(|object| object.as_stream_mut().ok()) {
        let is = |key: &[u8], name: &[u8]| {
            stream.dict.get(key).and_then(Object::as_name).is_ok_and(|found| found == name)
        };
        let content = if is(b"Subtype", b"Image") || is(b"Type", b"EmbeddedFile") {
            Vec::new()
        } else {
            match stream.get_plain_content_with_limit(room) {
                Err(Error::Decompress(DecompressError::MemoryLimitExceeded { .. })) => {
                    return Err(too_large_unpacked());
                }
                content => content.context(BROKEN)?,
            }
        };
        room -= content.len();
        stream.set_plain_content(content);
    }
    // Pages can list one stream any number of times.
    let contents = pdf.page_iter().flat_map(|page| pdf.get_page_contents(page));
    let streams = contents.filter_map(|id| pdf.get_object(id).and_then(Object::as_stream).ok());
    let drawn = streams.fold(0_usize, |sum, stream| sum.saturating_add(stream.content.len()));
    ensure!(drawn <= MAX_UNPACKED, too_large_unpacked());
    let mut plain = Vec::new();
    pdf.save_to(&mut plain).context(BROKEN)?;
    Ok(plain)
}

fn read(bytes: Vec<u8>) -> Result<Extracted> {
    let pdf = Pdf::new(bytes).context(BROKEN)?;
    ensure!(!pdf.pages().is_empty(), "{BROKEN}: it has no pages");
    let cache = InterpreterCache::new();
    let mut canvas = Canvas::default();
    let mut scanned = Vec::new();
    for (index, page) in pdf.pages().iter().enumerate() {
        let (start, images) = (canvas.text.len(), canvas.images);
        let everywhere = Rect::new(-1e5, -1e5, 1e5, 1e5);
        let mut context = Context::new(
            Affine::IDENTITY,
            everywhere,
            &cache,
            pdf.xref(),
            InterpreterSettings::default(),
        );
        interpret_page(page, &mut context, &mut canvas);
        canvas.end_line();
        // A scan may still carry a page number or a scanner's stamp.
        if canvas.images > images && canvas.text[start..].trim().len() < 30 {
            scanned.push((index + 1).to_string());
        }
    }
    ensure!(
        canvas.unmapped * 2 <= canvas.text.len(),
        "the PDF's fonts do not say which characters they draw; run OCR on it first"
    );
    ensure!(
        scanned.len() < pdf.pages().len() && canvas.text.contains(char::is_alphanumeric),
        "the PDF has no text, so it is probably scanned; run OCR on it first"
    );
    let mut warnings = Vec::new();
    if !scanned.is_empty() {
        warnings
            .push(format!("These pages look scanned and were not read: {}.", scanned.join(", ")));
    }
    if canvas.unmapped > 0 {
        warnings.push(format!(
            "{} characters could not be read from the PDF's fonts.",
            canvas.unmapped
        ));
    }
    Ok(Extracted { text: canvas.text, warnings })
}
