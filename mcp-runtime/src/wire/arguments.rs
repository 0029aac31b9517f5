//! A call's arguments, kept as the text that they came in until somebody needs them as a tree.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

use super::error::RpcError;
use super::fault::Fault;
use crate::json::{self, Cursor, Object, RemoveInOrder, Splitter, Writer, unquote};

/// No function has this many parameters. A map that has more entries can be one parameter.
const MOST_ARGUMENTS: usize = 65_536;

/// The arguments as a client sent them, before any repair.
pub(crate) enum SentArguments {
    Text(RawObject),
    /// They are no object, or they come from elsewhere than `params.arguments`.
    Tree(Value),
}

impl Default for SentArguments {
    fn default() -> Self {
        Self::Tree(Value::Null)
    }
}

impl SentArguments {
    /// Reads arguments from their JSON, without making a tree of an object.
    pub(crate) fn parse(json: &str) -> Self {
        match FoundArguments::read(json, &mut Splitter::new(json)) {
            Ok(found) => found.copy_from(json),
            Err(_) => Self::Tree(json.into()),
        }
    }

    pub(crate) fn remove(&mut self, name: &str) {
        match self {
            Self::Text(object) => object.remove(name),
            Self::Tree(Value::Object(members)) => {
                members.remove_in_order(name);
            }
            Self::Tree(_) => {}
        }
    }

    pub(crate) fn first_name(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(object) => object.iter().find_map(|(quoted, _)| unquote(quoted)),
            Self::Tree(tree) => json::members(tree).next().map(|(name, _)| name.into()),
        }
    }

    /// The memory that they hold.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Text(object) => object.bytes(),
            Self::Tree(tree) => json::copy_bytes(tree),
        }
    }
}

/// An object whose members are still JSON text. Their syntax is known to be sound.
#[derive(Default)]
pub(crate) struct RawObject {
    text: String,
    members: Vec<MemberPlace>,
}

/// Where one member is in the text.
pub(super) struct MemberPlace {
    quoted_name: Range<usize>,
    value: Range<usize>,
}

impl RawObject {
    pub(crate) fn of(object: &Value) -> Self {
        let mut raw = Self::default();
        raw.append_members(object);
        raw
    }

    fn append_members(&mut self, object: &Value) {
        for (name, value) in json::members(object) {
            let mut json = Writer::default();
            json.value(value);
            self.append(name, &json.into_string());
        }
    }

    /// Adds a member, which takes the place of an earlier one of that name.
    pub(crate) fn push(&mut self, name: &str, json: &str) {
        self.remove(name);
        self.append(name, json);
    }

    fn append(&mut self, name: &str, json: &str) {
        let mut quoted = Writer::default();
        quoted.string(name);
        let start = self.text.len();
        self.text.push_str(&quoted.into_string());
        let middle = self.text.len();
        self.text.push_str(json);
        self.members
            .push(MemberPlace { quoted_name: start..middle, value: middle..self.text.len() });
    }

    fn remove(&mut self, name: &str) {
        self.members.retain(|member| !spells(&self.text[member.quoted_name.clone()], name));
    }

    /// Each name, in its quotes, and the text of its value.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.members.iter().map(|member| {
            (&self.text[member.quoted_name.clone()], &self.text[member.value.clone()])
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// The memory that it holds.
    pub(crate) fn bytes(&self) -> usize {
        self.text.len() + self.members.len() * size_of::<MemberPlace>()
    }

    /// The JSON of the member `name`.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        let (_, json) = self.iter().rfind(|(quoted, _)| spells(quoted, name))?;
        Some(json)
    }

    pub(crate) fn to_json(&self) -> String {
        let mut out = Writer::with_capacity(self.text.len());
        out.raw("{");
        for (quoted, json) in self.iter() {
            out.comma().raw(quoted).raw(":").raw(json);
        }
        out.raw("}");
        out.into_string()
    }

    /// The memory that it would take as a tree.
    pub(crate) fn tree_bytes(&self) -> usize {
        const MEMBER_BYTES: usize = 256;

        self.iter().map(|(name, json)| MEMBER_BYTES + name.len() + json::tree_bytes(json)).sum()
    }

    /// A name that stands twice in it, or in an object within it.
    pub(crate) fn repeated_name(&self) -> Option<String> {
        let mut names: Vec<Cow<str>> =
            self.iter().filter_map(|(quoted, _)| unquote(quoted)).collect();
        if let Some(name) = json::repeated(&mut names) {
            return Some(name.to_string());
        }
        self.iter().find_map(|(_, json)| json::repeated_name(json))
    }

    /// Fails on what JSON's syntax allows and no value can hold, such as the number `1e999`.
    pub(crate) fn to_tree(&self) -> Result<Value, RpcError> {
        let mut tree = Object::new();
        for MemberPlace { quoted_name, value } in &self.members {
            let name = unquote(&self.text[quoted_name.clone()])
                .ok_or_else(|| self.fault_in(quoted_name))?;
            let value = json::parse(&self.text[value.clone()]).map_err(|_| self.fault_in(value))?;
            tree.insert(name.into_owned(), value);
        }
        Ok(tree.into())
    }

    /// The text starts where the message did. So with blanks for all that comes before the faulty
    /// part, the parser says where in the message the fault is.
    fn fault_in(&self, part: &Range<usize>) -> RpcError {
        let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
        let mut alone: String = self.text[..part.start].bytes().map(blank).collect();
        alone.push_str(&self.text[part.clone()]);
        RpcError::unreadable_values(
            &json::parse::<Value>(&alone).expect_err("the part has a fault"),
        )
    }

    /// Hides the members that have these names, until they are [restored](Self::restore).
    pub(crate) fn hide(&mut self, names: &[&str]) -> HiddenMembers {
        let is_named = |member: &mut MemberPlace| {
            let name = unquote(&self.text[member.quoted_name.clone()]);
            name.is_some_and(|name| names.contains(&&*name))
        };
        HiddenMembers(self.members.extract_if(.., is_named).collect())
    }

    /// Brings back the `hidden` members, and has those of `object` take the place of the others.
    pub(crate) fn restore(&mut self, hidden: HiddenMembers, object: &Value) {
        self.members = hidden.0;
        // Most of a long text may have been replaced, and is not worth keeping.
        self.text.truncate(self.members.iter().map(|member| member.value.end).max().unwrap_or(0));
        self.append_members(object);
    }
}

/// Members of a [`RawObject`] that its methods do not see for now.
pub(crate) struct HiddenMembers(Vec<MemberPlace>);

/// Whether the JSON string `quoted` stands for `name`.
fn spells(quoted: &str, name: &str) -> bool {
    unquote(quoted).is_some_and(|unquoted| unquoted == name)
}

/// The arguments in a message that is being read.
pub(super) enum FoundArguments {
    Object(Vec<MemberPlace>),
    Other(Value),
}

impl FoundArguments {
    /// Reads the arguments that come next in `message`.
    pub(super) fn read<'a>(message: &'a str, splitter: &mut Splitter<'a>) -> Result<Self, Fault> {
        match splitter.peek() {
            Some(b'{') => Ok(Self::Object(find_members(message, splitter)?)),
            Some(b'[') => Ok(Self::Other(start_of_list(splitter.take_value()?))),
            _ => Ok(Self::Other(json::parse(splitter.take_value()?)?)),
        }
    }

    /// The start of `message` is copied too, so that an error can say where in that a fault is.
    pub(super) fn copy_from(self, message: &str) -> SentArguments {
        match self {
            Self::Object(members) => {
                let end = members.last().map_or(0, |last| last.value.end);
                SentArguments::Text(RawObject { text: message[..end].into(), members })
            }
            Self::Other(tree) => SentArguments::Tree(tree),
        }
    }
}

fn find_members<'a>(
    message: &'a str,
    splitter: &mut Splitter<'a>,
) -> Result<Vec<MemberPlace>, Fault> {
    let mut members = Vec::new();
    splitter.read_object(|splitter, quoted_name| {
        if members.len() == MOST_ARGUMENTS {
            return Err(Fault::not_a_request(&format!("it has over {MOST_ARGUMENTS} arguments")));
        }
        members.push(MemberPlace {
            quoted_name: json::place_within(message, quoted_name),
            value: json::place_within(message, splitter.take_value()?),
        });
        Ok(())
    })?;
    Ok(members)
}

/// A list is refused whatever it holds, so only its start is kept, for the refusal to show.
fn start_of_list(json: &str) -> Value {
    const MOST_SHOWN: usize = 32;
    const LONGEST_SHOWN: usize = 256;

    let mut cursor = Cursor::new(json);
    cursor.skip_bracket();
    let mut shown = Vec::new();
    while shown.len() < MOST_SHOWN && cursor.peek() != Some(b']') {
        let element = cursor.take_value();
        let json = if element.len() > LONGEST_SHOWN { r#""…""# } else { element };
        shown.push(json::parse(json).unwrap_or_default());
    }
    Value::Array(shown)
}
