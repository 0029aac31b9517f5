//! Which encoding a user's text file is in.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The encoding of a file without a byte-order mark; `decode` lets a mark overrule it.
pub(crate) fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let sample = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + 16_384);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..sample], false);
    // The hint settles short files in favour of GBK.
    detector.guess(Some(b"cn"), Utf8Detection::Allow)
}
