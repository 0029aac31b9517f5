//! Parties from an English preamble, a list of fields or, failing those, the signatures.

use super::Parties;
use super::names::{self, Name};
use crate::doc_analyzer::rules::{group, rule};
use crate::doc_analyzer::text::{Document, Span, shift};

/// The preamble is looked for this far in, which leaves room for a cover and a table of contents.
const HEAD: usize = 20_000;
const PREAMBLE: usize = 3000;

pub(super) fn find(doc: &Document) -> Parties {
    let mut head = doc.after(0, HEAD);
    if let Some(recitals) = rule("effective.recitals").find(doc.lower(&head)) {
        head.end = recitals.start();
    }
    let openers = rule("en.opener").find_iter(doc.lower(&head)).take(20);
    let mut readings: Vec<_> =
        openers.map(|opener| (opener.start(), listed(doc, opener.end()))).collect();
    let top = doc.after(0, PREAMBLE);
    readings.push((0, labelled(doc, &top)));
    let has_roles = |parties: &Parties| parties.0.iter().any(|party| party.role.is_some());
    // A cover names the parties too, but only the preamble gives their roles.
    let best = (readings.iter().position(|(_, parties)| parties.len() > 1 && has_roles(parties)))
        .or_else(|| readings.iter().position(|(at, parties)| parties.len() > 1 && *at < PREAMBLE));
    if let Some(best) = best {
        return readings.swap_remove(best).1;
    }
    let mut parties =
        readings.into_iter().map(|(_, parties)| parties).find(has_roles).unwrap_or_default();
    for span in [0..head.end.min(top.end), top] {
        if parties.len() < 2 {
            add_defined(doc, &span, &mut parties);
        }
    }
    if parties.len() < 2 {
        add_signatories(doc, &mut parties);
    }
    if parties.len() == 1
        && let Some(name) = addressee(doc)
    {
        parties.add(None, doc.plain(&name.span));
    }
    parties
}

/// Reads `A, a Delaware corporation ("Seller"), and B of 1 High Street ("Buyer")`.
fn listed(doc: &Document, start: usize) -> Parties {
    let mut window = doc.after(start, PREAMBLE);
    if let Some(end) = rule("en.preamble_end").find(doc.lower(&window)) {
        window.end = start + end.start();
    }
    let mut found = Vec::<Name>::new();
    let mut closed = false;
    for (separator, at) in separators(doc, &window) {
        if let Some(last) = found.last() {
            if separator.start < last.span.end {
                continue;
            }
            if closed && found.len() > 1 && at >= list_end(doc, last) {
                break;
            }
        }
        let and = rule("en.and").is_match(doc.lower(&separator));
        let Some(name) = name_at(doc, at, &window, and) else {
            if found.is_empty()
                && !rule("en.parties_follow").is_match(doc.lower(&doc.after(start, 80)))
            {
                break;
            }
            continue;
        };
        if found.last().is_none_or(|last| is_next_party(doc, last, &separator, &name, closed)) {
            closed = and;
            found.push(name);
        }
    }
    let mut parties = Parties::default();
    for (index, name) in found.iter().enumerate() {
        let end = found
            .get(index + 1)
            .map_or_else(|| list_end(doc, name).min(window.end), |next| next.span.start);
        parties.add(role(doc, &(name.span.end..end.max(name.span.end))), doc.plain(&name.span));
    }
    parties
}

/// Each place outside brackets where a party could start, with the separator before it.
fn separators(doc: &Document, window: &Span) -> Vec<(Span, usize)> {
    let text = doc.lower(window);
    let skip = |at: usize| {
        at + rule("en.lead_gap")
            .find(&doc.text[at..doc.after(at, 80).end])
            .map_or(0, |gap| gap.end())
    };
    let mut places = vec![(window.start..window.start, skip(window.start))];
    let (mut depth, mut done) = (0_usize, 0);
    for separator in rule("en.separator").find_iter(text) {
        for byte in text[done..separator.end()].bytes() {
            depth = match byte {
                b'(' => depth + 1,
                b')' => depth.saturating_sub(1),
                b'\n' => 0,
                _ => depth,
            };
        }
        done = separator.end();
        if depth == 0 {
            places.push((shift(separator.range(), window.start), skip(window.start + done)));
        }
    }
    places
}

/// A name, taking an "and" into it only if the list has another one to join the parties.
fn name_at(doc: &Document, at: usize, window: &Span, after_and: bool) -> Option<Name> {
    let short = names::read(doc, at, false);
    let long = names::read(doc, at, true).filter(|long| {
        let rest = long.span.end..list_end(doc, long).min(window.end).max(long.span.end);
        let joins_later = |(separator, at): &(Span, usize)| {
            rule("en.and").is_match(doc.lower(separator)) && names::read(doc, *at, false).is_some()
        };
        short.as_ref().is_none_or(|short| short.span != long.span)
            && (after_and || separators(doc, &rest).iter().any(joins_later))
    });
    let expected = after_and || at < window.start + 3;
    long.or(short)
        .or_else(|| names::read_lower_case(doc, at).filter(|_| expected))
        .filter(|name| name.span.end <= window.end)
}

/// The end of the sentence that names a party, with any lines that carry it on.
fn list_end(doc: &Document, name: &Name) -> usize {
    let mut sentence = &doc.sentence_at(name.span.end - 1).span;
    for _ in 0..12 {
        let next = &doc.sentence_at(sentence.end + 1).span;
        if doc.lower(sentence).ends_with(['.', '。'])
            && !rule("en.carries_on").is_match(doc.lower(next))
            || rule("en.body").is_match(doc.lower(next))
        {
            break;
        }
        sentence = next;
    }
    sentence.end
}

/// Tells the next party from a line of the last one's address or description.
/// Once an "and" has `closed` the list, it takes more to add to it.
fn is_next_party(doc: &Document, last: &Name, separator: &Span, name: &Name, closed: bool) -> bool {
    let between = doc.lower(&(last.span.end..separator.end));
    let after = doc.lower(&doc.after(name.span.end, 60));
    let text = doc.lower(&name.span);
    if rule("en.affiliation").is_match(between)
        || (!name.incorporated && rule("en.address").is_match(text))
    {
        return false;
    }
    let described = rule("en.description").is_match(after);
    let after_role = rule("en.after_role").is_match(between);
    if rule("en.and").is_match(doc.lower(separator)) {
        let plain = rule("en.plain_and").is_match(between) || after.starts_with(['.', '\n']);
        name.incorporated || after_role || (!closed && (described || plain))
    } else {
        let personal = rule("en.kind_of_party").is_match(after);
        name.incorporated || (after_role && described) || (personal && between.len() < 3)
    }
}

fn role(doc: &Document, description: &Span) -> Option<String> {
    let mut roles =
        rule("en.role").captures_iter(doc.lower(description)).filter_map(|found| group(&found));
    let role = roles.find(|role| !rule("en.not_a_role").is_match(role.as_str()))?;
    Some(doc.plain(&shift(role.range(), description.start)))
}

/// Reads `Landlord: A` and `| Tenant | B |`.
fn labelled(doc: &Document, head: &Span) -> Parties {
    let mut parties = Parties::default();
    for field in rule("en.field").captures_iter(doc.lower(head)).take(100) {
        let role = field
            .get(1)
            .map(|role| doc.plain(&role.range()))
            .filter(|role| !parties.has_role(role));
        let name = names::read(doc, field.get_match().end(), true);
        if let Some(name) =
            name.filter(|name| role.is_some() && !doc.text[name.span.end..].starts_with(':'))
        {
            parties.add(role, doc.plain(&name.span));
        }
    }
    parties
}

/// Each name in a span, longest reading first, without overlaps.
fn names_in(doc: &Document, span: &Span) -> Vec<Name> {
    let mut found = Vec::<Name>::new();
    for capital in rule("en.capital").find_iter(&doc.text[span.clone()]) {
        let at = span.start + capital.start();
        if found.last().is_none_or(|last| last.span.end <= at) {
            found.extend(
                names::read(doc, at, true)
                    .filter(|long| long.incorporated)
                    .or_else(|| names::read(doc, at, false)),
            );
        }
    }
    found
}

/// Adds those given a short name, as in a letter or a preamble without "between".
fn add_defined(doc: &Document, span: &Span, parties: &mut Parties) {
    let mut done = 0;
    for name in names_in(doc, span) {
        let rest = doc.after(name.span.end, 400);
        let person = rule("en.person_defined").is_match(doc.lower(&rest));
        let definition = rule("en.definition")
            .find(doc.lower(&rest))
            .filter(|_| name.span.start >= done && (name.incorporated || person));
        if let Some(definition) = definition.map(|found| shift(found.range(), rest.start))
            && let Some(role) = role(doc, &definition)
        {
            done = definition.end;
            parties.add(Some(role), doc.plain(&name.span));
        }
    }
}

/// The person to whom a letter is written, if the name comes again under the acceptance.
fn addressee(doc: &Document) -> Option<Name> {
    let found = rule("en.addressee").captures(doc.lower(&doc.after(0, PREAMBLE)))?.get(1)?;
    let closing = doc.lower(&doc.before(doc.lower.len(), 400));
    let signs =
        doc.lower[found.end()..].contains(found.as_str()) && closing.contains(found.as_str());
    names::read(doc, found.start(), false).filter(|_| signs)
}

fn add_signatories(doc: &Document, parties: &mut Parties) {
    for signature in rule("en.signature").find_iter(&doc.lower).take(20) {
        let names = names_in(doc, &doc.before(signature.start(), 140));
        let above =
            names.iter().filter(|name| name.incorporated && name.span.end <= signature.start());
        for name in above {
            // The window may open in the middle of a name that is already known.
            let name = doc.plain(&name.span);
            if !parties.0.iter().any(|party| party.name.ends_with(&name)) {
                parties.add(None, name);
            }
        }
    }
}
