//! State, a question to the user, a resource and a prompt.
//!
//! Try `cargo run --example books -- call remove isbn=1` on a terminal.

use std::sync::Mutex;

use mcp_runtime::{Context, Server, data, tool, toolbox};

#[data]
#[derive(Clone)]
struct Book {
    isbn: String,
    title: String,
    author: String,
}

#[data]
struct Confirm {
    /// Delete for good.
    sure: bool,
}

struct Library {
    books: Mutex<Vec<Book>>,
}

#[toolbox]
impl Library {
    /// Searches the catalogue by title.
    #[tool(name = "searchBooks", rename_all = "camelCase", read_only)]
    fn search(
        &self,
        /// Words to look for.
        title_words: &str,
        #[param(description = "How many hits.", default = 10, min = 1, max = 100)] limit: usize,
        author: Option<&str>,
    ) -> Vec<Book> {
        let books = self.books.lock().unwrap();
        let by_author = books.iter().filter(|book| author.is_none_or(|name| book.author == name));
        by_author.filter(|book| book.title.contains(title_words)).take(limit).cloned().collect()
    }

    /// Removes a book.
    #[tool(destructive)]
    async fn remove(&self, isbn: &str, ctx: &Context) -> anyhow::Result<String> {
        let Some(book) = self.book(isbn) else { anyhow::bail!("no book has the ISBN {isbn}") };
        let answer: Confirm = ctx.elicit(format!("Remove {}?", book.title)).await?;
        if !answer.sure {
            return Ok(format!("Kept {}.", book.title));
        }
        self.books.lock().unwrap().retain(|book| book.isbn != isbn);
        Ok(format!("Removed {}.", book.title))
    }

    /// One book's record.
    #[resource("book://{isbn}")]
    fn book(&self, isbn: &str) -> Option<Book> {
        self.books.lock().unwrap().iter().find(|book| book.isbn == isbn).cloned()
    }

    /// Asks for a review.
    #[prompt]
    fn review(&self, #[param(complete = Self::isbns)] isbn: &str) -> String {
        format!("Read book://{isbn} and review the book in one paragraph.")
    }

    fn isbns(&self, typed: &str) -> Vec<String> {
        let books = self.books.lock().unwrap();
        books.iter().map(|book| book.isbn.clone()).filter(|isbn| isbn.starts_with(typed)).collect()
    }
}

fn main() -> Result<(), mcp_runtime::Error> {
    let emma = Book { isbn: "1".into(), title: "Emma".into(), author: "Jane Austen".into() };
    Server::new("books", "1.0.0").toolbox(Library { books: Mutex::new(vec![emma]) }).run()
}
