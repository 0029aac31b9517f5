//! Finds what would trouble some host of the table, and words it for the author.

use std::fmt;

use crate::catalog::Entry;
use crate::hosts::{Evidence, HOSTS, Hazard};
use crate::schema;
use crate::wire::tasks;

/// One thing that troubles at least one host.
pub(super) struct Finding {
    /// A tool's name, or `server`.
    subject: String,
    /// The parameter that it is about, if any.
    path: String,
    pub(super) hazard: Hazard,
}

/// Every hazard that some host has, once.
fn known_hazards() -> Vec<Hazard> {
    let mut known = Vec::new();
    for (hazard, _) in HOSTS.iter().flat_map(|host| host.hazards) {
        if !known.contains(hazard) {
            known.push(*hazard);
        }
    }
    known
}

/// `is_paged` says whether the tools take more than one page of their list.
pub(super) fn of_server(instructions: &str, is_paged: bool) -> Vec<Finding> {
    let length = instructions.chars().count();
    let applies = |hazard: &Hazard| match *hazard {
        Hazard::InstructionsOver(most) | Hazard::RepeatedInstructionsOver(most) => length > most,
        Hazard::PagedList => is_paged,
        _ => false,
    };
    let finding = |hazard| Finding { subject: "server".into(), path: String::new(), hazard };
    known_hazards().into_iter().filter(applies).map(finding).collect()
}

/// `server_name` is the name of the server's entry, which hosts put before a tool's.
pub(super) fn of_tool(tool: &Entry, server_name: &str) -> Vec<Finding> {
    let description = tool.description().unwrap_or_default();
    let applies = |hazard: &Hazard| match *hazard {
        Hazard::DotInName => tool.name().contains('.'),
        Hazard::NameOver(most) => server_name.chars().count() + tool.name().len() > most,
        Hazard::DescriptionOver(most) => description.chars().count() > most,
        Hazard::NoHints => lacks_hints(tool),
        Hazard::NeedsConsent => tool.confirmation.is_some(),
        Hazard::NeedsTasks => tool.required_extension == Some(tasks::EXTENSION),
        _ => false,
    };
    let known = known_hazards();
    let own = known.iter().copied().filter(applies).map(|hazard| (String::new(), hazard));
    let in_schema = schema::hazards(&tool.input, tool.source, &known);
    let finding = |(path, hazard)| Finding { subject: tool.name().to_owned(), path, hazard };
    own.chain(in_schema).map(finding).collect()
}

/// A tool that says that it is destructive, or reaches outside, is meant to need the user's consent.
fn lacks_hints(tool: &Entry) -> bool {
    let hints = [tool.hint("destructiveHint"), tool.hint("openWorldHint")];
    !tool.is_read_only() && hints.contains(&None) && !hints.contains(&Some(true))
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place =
            if self.path.is_empty() { "the schema".into() } else { format!("`{}`", self.path) };
        let severity = if self.hazard.is_loss() { "" } else { "note: " };
        let words = in_words(self.hazard, &place);
        write!(formatter, "{}: {severity}{words} ({})", self.subject, hosts_with(self.hazard))
    }
}

/// Such as `seen in Codex; reported of Cursor, Zed`.
fn hosts_with(hazard: Hazard) -> String {
    let mut groups = Vec::new();
    for (evidence, words) in [(Evidence::Seen, "seen in"), (Evidence::Reported, "reported of")] {
        let hosts = HOSTS.iter().filter(|host| host.hazards.contains(&(hazard, evidence)));
        let titles: Vec<_> = hosts.map(|host| host.title).collect();
        if !titles.is_empty() {
            groups.push(format!("{words} {}", titles.join(", ")));
        }
    }
    groups.join("; ")
}

fn in_words(hazard: Hazard, place: &str) -> String {
    match hazard {
        Hazard::DotInName => "the name has a dot, so the tool is refused; keep that name as an `alias`".into(),
        Hazard::NameOver(most) => format!("with the server's, the name is over {most} characters, so the tool is refused"),
        Hazard::DescriptionOver(most) => format!("the description is cut at {most} characters"),
        Hazard::InstructionsOver(most) => format!("the instructions are cut at {most} characters"),
        Hazard::RepeatedInstructionsOver(most) => format!("the instructions are over {most} characters, and are repeated for every tool"),
        Hazard::NoHints => "`codex exec` refuses its calls for lack of hints; mark it `read_only`, or say whether it is `destructive` and `open_world`".into(),
        Hazard::NeedsConsent => "it has `confirm`, so it does not run in a host that cannot ask its user".into(),
        Hazard::NeedsTasks => "it requires tasks, so it does not run in a host without them".into(),
        Hazard::PagedList => "the tools past the first page are never read; leave `page_size` unset".into(),
        Hazard::RootIsNoPlainObject => "the schema is not a plain object with `properties`, so the tool is refused".into(),
        Hazard::ForeignParameterName => format!("{place} has a name that costs the tool; use 1 to 64 ASCII letters, digits, `_`, `.` or `-`"),
        Hazard::BooleanSchema => format!("{place} is a boolean schema, which costs every tool"),
        Hazard::ArrayWithoutItems => format!("{place} is an array without `items`, so the tool is refused"),
        Hazard::ListOfTypes => format!("{place} has a list of types, so calls are refused"),
        Hazard::EnumOfNumbers => format!("{place} is an `enum` of numbers, so the tool is refused"),
        Hazard::UnusualFormat => format!("{place} has a `format` other than `date-time`, so the tool is refused"),
        Hazard::Keyword(keyword) => format!("{place} uses `{keyword}`, so the tool is refused"),
        Hazard::AnyJson => format!("{place} takes any JSON, which a strict mode cannot describe"),
        Hazard::Map => format!("{place} is a map, which a strict mode cannot describe"),
        Hazard::RecursiveType => format!("{place} is a recursive type, which a strict mode cannot describe"),
        Hazard::TextOrList => format!("{place} takes either text or a list, and a list may come as text"),
    }
}
