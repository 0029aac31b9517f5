//! What exists only for servers.

use renamed::{Context, Tool, Toolbox, data, prompt, resource, tool, toolbox};

/// A stretch of numbers.
#[data(crate = renamed)]
pub struct Span {
    /// The first.
    pub from: u32,
    /// The one after the last.
    pub to: u32,
}

/// Measures a span.
///
/// # Errors
///
/// If it runs backwards.
#[tool(crate = renamed, timeout = "5s")]
pub async fn measure(
    span: &Span,
    unit: Option<&str>,
    _context: &Context,
) -> Result<String, String> {
    let length = std::future::ready(span.to.checked_sub(span.from)).await.ok_or("backwards")?;
    Ok(format!("{length}{}", unit.unwrap_or_default()))
}

struct Notes(Vec<String>);

#[toolbox(crate = renamed)]
impl Notes {
    #[resource("note://{number}")]
    fn note(&self, number: usize) -> Option<&String> {
        self.0.get(number)
    }

    #[prompt]
    async fn recall(&self, #[param(complete = Self::starting)] note: String) -> String {
        std::future::ready(note + &self.0.concat()).await
    }

    fn starting(&self, typed: &str) -> Vec<&String> {
        self.0.iter().filter(|note| note.starts_with(typed)).collect()
    }
}

/// Everything that this library offers.
pub fn tools() -> Toolbox {
    let notes = Notes(vec!["milk".to_owned()]);
    let tools: [Tool; 2] = [crate::repeat_tool(), measure_tool()];
    tools.into_iter().fold(Toolbox::new(), Toolbox::tool).toolbox(notes)
}
