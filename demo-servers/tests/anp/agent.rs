//! A scripted HTTP server on 127.0.0.1 that records what it is sent.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub(crate) struct Seen {
    pub(crate) method: String,
    pub(crate) target: String,
    pub(crate) headers: HashMap<String, String>,
    pub(crate) body: Vec<u8>,
}

impl Seen {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// `signature`, the `Authorization` value, or `nothing`.
    pub(crate) fn proof(&self) -> &str {
        let signed = self.headers.keys().any(|name| name.starts_with("signature"));
        match (signed, self.headers.get("authorization")) {
            (true, None) => "signature",
            (false, None) => "nothing",
            (false, Some(value)) => value,
            (true, Some(_)) => panic!("both a signature and an Authorization header"),
        }
    }

    /// A JSON-RPC success for a call, and an empty document for a fetch.
    pub(crate) fn succeed(&self) -> Answer {
        match self.method.as_str() {
            "POST" => {
                Answer::json(json!({ "jsonrpc": "2.0", "id": self.json()["id"], "result": "done" }))
            }
            _ => Answer::json(json!({})),
        }
    }
}

pub(crate) struct Answer {
    status: u16,
    headers: String,
    body: Vec<u8>,
    delivery: Delivery,
}

#[derive(PartialEq)]
pub(crate) enum Delivery {
    Whole,
    /// Closes the connection without a word.
    HangUp,
    /// Sends everything, but never ends the body.
    Stall,
}

impl Answer {
    pub(crate) fn status(status: u16) -> Self {
        Self { status, headers: String::new(), body: Vec::new(), delivery: Delivery::Whole }
    }

    pub(crate) fn json(body: Value) -> Self {
        Self::status(200).body("application/json", body.to_string())
    }

    pub(crate) fn redirect(status: u16, location: &str) -> Self {
        Self::status(status).header("Location", location)
    }

    pub(crate) fn body(self, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self.header("Content-Type", content_type) }
    }

    pub(crate) fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub(crate) fn granting(self, token: &str) -> Self {
        self.header(
            "Authentication-Info",
            &format!(r#"access_token="{token}", token_type="Bearer", expires_in=3600"#),
        )
    }

    pub(crate) fn delivery(self, delivery: Delivery) -> Self {
        Self { delivery, ..self }
    }
}

pub(crate) struct Agent {
    pub(crate) port: u16,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Agent {
    /// `script` gets each request and the number of those before it.
    pub(crate) fn new(script: impl Fn(&Seen, usize) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let agent = Self { port: listener.local_addr().unwrap().port(), seen: Arc::default() };
        let (seen, script) = (Arc::clone(&agent.seen), Arc::new(script));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (seen, script) = (Arc::clone(&seen), Arc::clone(&script));
                thread::spawn(move || {
                    let request = read_request(&stream)?;
                    let earlier = {
                        let mut seen = seen.lock().unwrap();
                        seen.push(request.clone());
                        seen.len() - 1
                    };
                    write_answer(&stream, &script(&request, earlier)).ok()
                });
            }
        });
        agent
    }

    pub(crate) fn obliging() -> Self {
        Self::new(|request, _| request.succeed())
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub(crate) fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub(crate) fn proofs(&self) -> Vec<String> {
        self.seen().iter().map(|request| request.proof().to_owned()).collect()
    }
}

fn read_request(stream: &TcpStream) -> Option<Seen> {
    let mut reader = BufReader::new(stream);
    let mut lines =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let mut words = first.split(' ').map(str::to_owned);
    let headers: HashMap<_, _> = lines
        .filter_map(|line| {
            line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        })
        .collect();
    let mut body =
        vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    Some(Seen { method: words.next()?, target: words.next()?, headers, body })
}

fn write_answer(mut stream: &TcpStream, answer: &Answer) -> io::Result<()> {
    if answer.delivery == Delivery::HangUp {
        return Ok(());
    }
    // No Content-Length: the body ends with the connection, so limits cannot rely on a declared size.
    write!(
        stream,
        "HTTP/1.1 {} Scripted\r\nConnection: close\r\n{}\r\n",
        answer.status, answer.headers
    )?;
    stream.write_all(&answer.body)?;
    if answer.delivery == Delivery::Stall {
        io::copy(&mut stream, &mut io::sink())?;
    }
    Ok(())
}
