//! Questions without a connection. Each round ends the call with its open questions. The client
//! then calls again with the answers, and the function runs from its start and finds them here.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::{self, Object, Writer, write_canonical};
use crate::seal::digest;
use crate::wire::ServerRequest;

/// The questions of one call, over all its rounds.
#[derive(Default)]
pub(crate) struct Rounds {
    /// Every question so far, by its key. This is what is sealed between two rounds.
    records: BTreeMap<String, Record>,
    /// Answers that came with no state to say what they answer. Only an author's key finds them.
    volunteered: Object,
    /// The questions that end this round, with their keys.
    open: Vec<(String, ServerRequest)>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// A digest of the question, so that an answer never serves a question that has changed.
    question: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    answer: Option<Value>,
    /// How often its key has come up in this round.
    #[serde(skip)]
    uses: usize,
}

impl Rounds {
    /// Starts a round with the client's `answers`. `state` is what the round before has saved.
    pub(crate) fn resume(state: Option<&str>, answers: Object) -> Self {
        let records = state.and_then(|state| json::parse::<BTreeMap<String, Record>>(state).ok());
        let Some(mut records) = records else {
            return Self { volunteered: answers, ..Self::default() };
        };
        for (key, answer) in answers {
            // An answer that the function has seen already cannot be changed.
            if let Some(record) = records.get_mut(&key) {
                record.answer.get_or_insert(answer);
            }
        }
        Self { records, ..Self::default() }
    }

    /// Records `question`, and gives its key and its answer, if it has one by now.
    pub(super) fn look_up(
        &mut self,
        authors_key: Option<String>,
        question: &ServerRequest,
    ) -> (String, Option<Value>) {
        let mut whole = Writer::with_capacity(256);
        whole.raw("{").key("method").string(&question.method).key("params");
        write_canonical(&question.params, &mut whole);
        whole.raw("}");
        let question = digest(&whole.into_bytes());
        let has_authors_key = authors_key.is_some();
        let key = self.next_key(authors_key.unwrap_or_else(|| question.clone()));
        let answer = match self.records.remove(&key) {
            Some(record) if record.question == question => record.answer,
            _ if has_authors_key => self.volunteered.remove(&key),
            _ => None,
        };
        self.records.insert(key.clone(), Record { question, answer: answer.clone(), uses: 1 });
        (key, answer)
    }

    /// A loop that asks the same again wants a new answer, so each later use gets a key of its own.
    fn next_key(&mut self, key: String) -> String {
        match self.records.get_mut(&key) {
            Some(first) if first.uses > 0 => {
                first.uses += 1;
                format!("{key}#{}", first.uses)
            }
            _ => key,
        }
    }

    pub(super) fn open(&mut self, key: String, question: ServerRequest) {
        self.open.push((key, question));
    }

    pub(super) fn has_open_questions(&self) -> bool {
        !self.open.is_empty()
    }

    pub(crate) fn open_questions(&self) -> &[(String, ServerRequest)] {
        &self.open
    }

    /// The state that the next round [resumes](Self::resume) from.
    pub(crate) fn save(&self) -> Vec<u8> {
        serde_json::to_vec(&self.records).expect("the records are always JSON")
    }
}
