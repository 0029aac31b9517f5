//! The format of a saved listing.
//!
//! It has the four lists as a host gets them. Those leave out much that a caller may rely on, such
//! as aliases and the ranges of integers, so `facts` has the rest. A listing with no `version` has
//! only the lists.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::call::Viewer;
use crate::catalog::Entry;
use crate::error::Error;
use crate::json::{self, Object};
use crate::limits::Limits;
use crate::schema::Source;
use crate::transport::local::{LocalClient, NoUser};
use crate::wire::{List, is_deeper_than};

const VERSION: u64 = 1;

pub(crate) struct Listing {
    /// The entries of each list, under the list's key.
    lists: Object,
    facts: AllFacts,
}

/// The facts of each entry, by its name, its URI or its template.
#[derive(Default, Serialize, Deserialize)]
struct AllFacts {
    tools: BTreeMap<String, Facts>,
    resources: BTreeMap<String, Facts>,
    prompts: BTreeMap<String, Facts>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Facts {
    pub(super) aliases: Vec<String>,
    pub(super) scopes: Vec<String>,
    pub(super) needs_consent: bool,
    pub(super) required_extension: Option<String>,
    pub(super) input: FullSchema,
    pub(super) output: Option<FullSchema>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FullSchema {
    pub(super) is_generated: bool,
    pub(super) schema: Value,
}

impl Facts {
    fn of(entry: &Entry) -> Self {
        let full = |schema: &Value, source: Source| FullSchema {
            is_generated: source == Source::Generated,
            schema: schema.clone(),
        };
        Self {
            aliases: entry.aliases.clone(),
            scopes: entry.scopes.clone(),
            needs_consent: entry.confirmation.is_some(),
            required_extension: entry.required_extension.map(str::to_owned),
            input: full(&entry.input, entry.source),
            output: entry.output.as_ref().map(|(schema, source)| full(schema, *source)),
        }
    }
}

/// The entries of one list, as a host gets them.
pub(crate) fn listed_entries(client: &LocalClient, list: List) -> Result<Vec<Value>, Error> {
    client
        .list(list, &mut NoUser)
        .map_err(|error| Error::new(format!("`{}` failed: {}", list.method(), error.message)))
}

/// The name, URI or template of a listed entry.
pub(crate) fn key_of(listed: &Value, list: List) -> &str {
    let member = match list {
        List::Tools | List::Prompts => "name",
        List::Resources => "uri",
        List::Templates => "uriTemplate",
    };
    listed[member].as_str().unwrap_or_default()
}

impl Listing {
    pub(crate) fn of(client: &LocalClient) -> Result<Self, Error> {
        let mut lists = Object::new();
        for list in List::ALL {
            lists.insert(list.key().to_owned(), listed_entries(client, list)?.into());
        }
        let view = client.engine.setup.catalog.view(&Viewer::OWNER);
        let mut facts = AllFacts::default();
        for list in List::ALL {
            let listed = json::elements(&lists[list.key()]);
            let listed_keys: HashSet<_> = listed.iter().map(|entry| key_of(entry, list)).collect();
            let known = match list {
                List::Tools => &mut facts.tools,
                List::Resources | List::Templates => &mut facts.resources,
                List::Prompts => &mut facts.prompts,
            };
            for entry in view.all(list) {
                if listed_keys.contains(entry.key()) {
                    known.insert(entry.key().to_owned(), Facts::of(&entry));
                }
            }
        }
        Ok(Self { lists, facts })
    }

    /// Reads what `list --json` has printed. Anything else is refused, since it would pass every check.
    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        Self::read(text.trim_start_matches('\u{feff}'))
            .map_err(|fault| Error::new(format!("not the output of `list --json`: {fault}")))
    }

    fn read(text: &str) -> Result<Self, String> {
        if is_deeper_than(text.as_bytes(), Limits::MAX_NESTING) {
            return Err(format!(
                "it nests deeper than the limit of {} levels",
                Limits::MAX_NESTING
            ));
        }
        let mut saved: Value = json::parse(text).map_err(|error| error.to_string())?;
        let version = &saved["version"];
        if !version.is_null() && *version != VERSION {
            return Err(format!(
                "it has version {version}, and this build reads only version {VERSION}"
            ));
        }
        let has_facts = !version.is_null();

        let mut lists = Object::new();
        for key in List::ALL.map(List::key) {
            let Some(Value::Array(entries)) = saved.get_mut(key).map(Value::take) else {
                return Err(format!("it has no list `{key}`"));
            };
            if !entries.iter().all(|entry| entry["name"].is_string()) {
                return Err(format!("an entry of `{key}` has no name"));
            }
            lists.insert(key.to_owned(), entries.into());
        }
        let mut facts = AllFacts::default();
        if has_facts {
            facts = json::parse(&saved["facts"].to_string())
                .map_err(|error| format!("its `facts`: {error}"))?;
        }
        Ok(Self { lists, facts })
    }

    #[cfg(feature = "cli")]
    pub(crate) fn to_json(&self) -> Value {
        let mut saved = json::object([("version", VERSION.into())]);
        for (key, entries) in &self.lists {
            saved[key] = entries.clone();
        }
        saved["facts"] = serde_json::json!(self.facts);
        saved
    }

    pub(crate) fn entries(&self, list: List) -> &[Value] {
        json::elements(&self.lists[list.key()])
    }

    pub(super) fn facts(&self, list: List, key: &str) -> Option<&Facts> {
        match list {
            List::Tools => self.facts.tools.get(key),
            List::Resources | List::Templates => self.facts.resources.get(key),
            List::Prompts => self.facts.prompts.get(key),
        }
    }
}
