//! URI templates with `{name}`, for one path segment, and `{+name}`, for any text.

use percent_encoding::percent_decode_str;
use regex_lite::Regex;
use serde_json::Value;

use crate::json::Object;

pub(crate) struct Template {
    pattern: Regex,
    variables: Vec<String>,
}

impl Template {
    /// `None` for a fixed URI.
    pub(super) fn parse(uri: &str) -> Result<Option<Self>, String> {
        let mut pieces = uri.split('{');
        let start = pieces.next().unwrap_or_default();
        if !start.contains(':') {
            return Err("the URI must start with a scheme, as in `book://`".into());
        }
        let (mut pattern, mut variables) = (format!("^{}", regex_lite::escape(start)), Vec::new());
        for piece in pieces {
            let (variable, literal) =
                piece.split_once('}').ok_or("a `{` in the URI is not closed")?;
            let (name, group) =
                variable.strip_prefix('+').map_or((variable, "([^/?#]+)"), |name| (name, "(.+)"));
            if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
                return Err(format!(
                    "`{{{variable}}}` is not supported; write `{{name}}` or `{{+name}}`"
                ));
            }
            variables.push(name.to_owned());
            pattern.extend([group, &regex_lite::escape(literal)]);
        }
        if variables.is_empty() {
            return Ok(None);
        }
        let pattern = Regex::new(&(pattern + "$")).map_err(|error| error.to_string())?;
        Ok(Some(Self { pattern, variables }))
    }

    pub(crate) fn matches(&self, uri: &str) -> bool {
        self.pattern.is_match(uri)
    }

    /// The decoded variables of a URI that matches.
    pub(crate) fn variables(&self, uri: &str) -> Result<Value, String> {
        let captures = self.pattern.captures(uri);
        let mut values = Object::new();
        for (name, found) in self
            .variables
            .iter()
            .zip(captures.iter().flat_map(|captures| captures.iter().skip(1).flatten()))
        {
            let text = percent_decode_str(found.as_str())
                .decode_utf8()
                .map_err(|_| format!("`{name}` in the URI is not UTF-8"))?;
            // Variables often end up in file paths.
            if text.split(['/', '\\']).any(|segment| segment == "..") {
                return Err(format!("`{name}` in the URI may not have `..` as a path segment"));
            }
            values.insert(name.clone(), text.into());
        }
        Ok(values.into())
    }
}
