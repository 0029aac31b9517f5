//! A whole server with each kind of entry. `resource` and `prompt` need no import in a toolbox.

use std::sync::Mutex;

use mcp_runtime::testing::{Answer, Client};
use mcp_runtime::{Context, Server, data, tool, toolbox};
use serde_json::json;

/// Adds two integers.
#[tool(read_only)]
fn add(a: i64, b: i64) -> i64 {
    a + b
}

#[data]
struct Confirm {
    /// Delete for good.
    sure: bool,
}

#[data]
#[derive(Clone)]
struct Book {
    isbn: String,
    title: String,
    author: String,
}

struct Library(Mutex<Vec<Book>>);

#[toolbox]
impl Library {
    /// Searches the catalogue by title.
    #[tool(name = "searchBooks", rename_all = "camelCase", read_only)]
    fn search(
        &self,
        /// Words to look for.
        title_words: &str,
        #[param(description = "How many hits.", default = 10, min = 1, max = 100)] limit: u32,
        author: Option<String>,
    ) -> anyhow::Result<Vec<Book>> {
        let mut books = self.0.lock().unwrap().clone();
        books.retain(|book| book.title.contains(title_words));
        books.retain(|book| author.as_ref().is_none_or(|author| *author == book.author));
        books.truncate(limit.try_into()?);
        Ok(books)
    }

    /// Removes a book.
    #[tool(destructive)]
    async fn remove(&self, isbn: &str, ctx: &Context) -> anyhow::Result<String> {
        let answer: Confirm = ctx.elicit(format!("Remove {isbn}?")).await?;
        anyhow::ensure!(answer.sure, "kept");
        self.0.lock().unwrap().retain(|book| book.isbn != isbn);
        Ok("removed".into())
    }

    /// One book's record.
    #[resource("book://{isbn}")]
    fn book(&self, isbn: &str) -> Option<Book> {
        self.0.lock().unwrap().iter().find(|book| book.isbn == isbn).cloned()
    }

    /// Asks for a review.
    #[prompt]
    fn review(&self, isbn: &str) -> String {
        format!("Review {isbn}.")
    }
}

#[test]
fn every_entry_answers_and_stays_callable() {
    let dune = Book { isbn: "1".into(), title: "Dune".into(), author: "Herbert".into() };
    let library = Library(Mutex::new(vec![dune]));
    assert_eq!((add(2, 3), library.search("Du", 1, None).unwrap().len()), (5, 1));

    let mut client = Client::new(Server::new("books", "1.0.0").tool(add_tool()).toolbox(library));
    assert_eq!(crate::names(&mut client), ["add", "searchBooks", "remove"]);
    let found = client.call("searchBooks", json!({ "titleWords": "Du" })).unwrap();
    assert_eq!(found.structured()[0]["author"], "Herbert");
    assert_eq!(client.prompt("review", json!({ "isbn": "1" })).unwrap().text(), "Review 1.");
    assert!(client.read("book://1").unwrap().text().contains("Dune"));

    client.answer(Answer::accept(json!({ "sure": true })));
    assert_eq!(client.call("remove", json!({ "isbn": "1" })).unwrap().text(), "removed");
    assert!(client.read("book://1").is_err());
}
