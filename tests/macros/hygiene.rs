//! Generated code in surroundings that could confuse it.

use mcp_runtime::{Toolbox, tool, toolbox};
use serde_json::json;

use crate::{client, listing, names, serve, text};

/// Takes the names that an expansion would be likeliest to use, with no prelude to fall back on.
#[no_implicit_prelude]
#[allow(dead_code, non_camel_case_types, non_upper_case_globals, unused_macros)]
mod crowded {
    pub(super) struct Result;
    struct String;
    struct Option;
    struct Box;
    struct Vec;
    struct Arc;
    struct Ok;
    struct Some;
    struct Tool;
    struct Toolbox;
    struct Signature;
    trait Send {}
    mod core {}
    mod std {}
    mod mcp_runtime {}
    const signature: () = ();
    const returned: () = ();
    macro_rules! concat {
        () => {};
    }

    #[doc = ::core::stringify!(Calls)]
    #[::mcp_runtime::tool]
    pub(super) async fn call(
        arguments: u8,
        this: &str,
        param0: ::core::option::Option<&str>,
    ) -> usize {
        arguments as usize + this.len() + param0.unwrap_or_default().len()
    }

    #[::mcp_runtime::toolbox]
    impl Result {
        #[tool]
        async fn entries(&self, toolbox: u8) -> u8 {
            toolbox
        }

        #[tool]
        fn clone(&self) -> bool {
            true
        }
    }
}

#[test]
fn the_users_names_do_not_reach_generated_code() {
    assert_eq!(
        text(crowded::call_tool(), json!({ "arguments": 1, "this": "a", "param0": "ab" })),
        "4"
    );
    let mut client = serve(crowded::Result);
    assert_eq!(client.call("entries", json!({ "toolbox": 3 })).unwrap().text(), "3");
    assert_eq!(client.call("clone", json!({})).unwrap().text(), "true");
}

#[test]
fn a_users_own_result_or_string_is_data() {
    mod own {
        #[mcp_runtime::data]
        pub(super) struct Result {
            passed: bool,
        }
        #[mcp_runtime::data]
        pub(super) struct String {
            taut: bool,
        }
        #[mcp_runtime::tool]
        pub(super) fn pluck(string: String) -> Result {
            Result { passed: string.taut }
        }
    }
    let reply = client(own::pluck_tool()).call("pluck", json!({ "string": { "taut": true } }));
    assert_eq!(*reply.unwrap().structured(), json!({ "passed": true }));
}

#[test]
fn inside_macro_rules() {
    macro_rules! make {
        ($(#[$meta:meta])* $name:ident, $wire:literal, $param:ident: $ty:ty = $default:expr, $body:block) => {
            $(#[$meta])*
            #[tool(name = $wire)]
            fn $name(#[param(default = $default)] $param: $ty, own: Option<$ty>) -> usize {
                own.map_or(0, str::len) + $body
            }

            struct State;
            #[toolbox]
            impl State {
                $(#[$meta])*
                #[tool(name = $wire)]
                async fn $name(&self, $param: $ty) -> usize $body
            }
        };
    }
    make!(
        /// Measures.
        length, "len", word: &str = "abc", { word.len() }
    );
    assert_eq!(listing(length_tool())["description"], "Measures.");
    assert_eq!(text(length_tool(), json!({ "own": "a" })), "4");
    assert_eq!(serve(State).call("len", json!({ "word": "ab" })).unwrap().text(), "2");
}

#[test]
fn under_cfg() {
    #[tool]
    #[cfg(false)]
    fn gone(missing: Missing) {}

    #[tool]
    fn partly(
        #[cfg(false)] gone: Missing,
        #[cfg(false)] size: Missing,
        #[cfg(true)]
        #[cfg_attr(false, param(max = 1))]
        #[cfg_attr(true, param(min = 2))]
        size: u8,
    ) -> u8 {
        size
    }
    assert_eq!(text(partly_tool(), json!({ "size": 2 })), "2");
    assert!(client(partly_tool()).call("partly", json!({ "size": 1 })).is_err());

    struct State;
    #[toolbox]
    impl State {
        #[cfg(false)]
        #[tool]
        fn which(&self, missing: Missing) {}

        #[tool]
        #[cfg(true)]
        fn which(&self) -> u8 {
            self.unlisted()
        }

        #[cfg_attr(false, tool)]
        fn unlisted(&self) -> u8 {
            1
        }

        #[cfg_attr(true, inline, tool(name = "renamed"))]
        fn listed(&self) {}
    }
    assert_eq!(names(&mut serve(State)), ["which", "renamed"]);
}

#[test]
fn beside_tracing_instrument() {
    /// Above.
    #[tracing::instrument]
    #[tool]
    async fn above(#[param(default = 1)] n: u8) -> u8 {
        n
    }
    #[tool]
    #[tracing::instrument(err)]
    async fn below(
        /// A number.
        n: u8,
    ) -> Result<u8, String> {
        Ok(n)
    }
    struct State;
    #[toolbox]
    impl State {
        #[tracing::instrument(skip(self))]
        #[tool]
        fn method(&self, #[param(default = 3)] n: u8) -> u8 {
            n
        }
    }
    assert_eq!(listing(above_tool())["description"], "Above.");
    assert_eq!(text(above_tool(), json!({})), "1");
    assert_eq!(text(below_tool(), json!({ "n": 2 })), "2");
    assert_eq!(serve(State).call("method", json!({})).unwrap().text(), "3");
}

#[test]
fn lints_that_the_author_settled_stay_settled() {
    #[tool]
    #[expect(non_snake_case)]
    fn queryOrder() {}
    #[tool]
    #[deprecated]
    fn old() {}
    struct State;
    #[toolbox]
    impl State {
        #[tool]
        #[deprecated]
        fn older(&self) {}
    }
    let tools = Toolbox::new().tool(queryOrder_tool()).tool(old_tool()).toolbox(State);
    assert_eq!(names(&mut serve(tools)), ["queryOrder", "old", "older"]);
}

/// `tool`, `resource` and `prompt` are imported only for the toolbox, and must count as used.
mod imports {
    use mcp_runtime::{prompt, resource, tool, toolbox};

    struct State;

    #[toolbox]
    impl State {
        #[tool]
        fn a(&self) {}

        #[resource("b://b")]
        fn b(&self) -> &str {
            "b"
        }

        #[prompt]
        fn c(&self) -> &str {
            "c"
        }
    }

    #[test]
    fn are_used() {
        assert_eq!(crate::serve(State).read("b://b").unwrap().text(), "b");
    }
}
