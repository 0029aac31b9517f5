//! Releases that differ in what they need of a caller, and in the types of what is sent as text.

pub(crate) mod loose {
    pub(crate) struct Store;

    #[mcp_runtime::toolbox]
    impl Store {
        #[tool]
        fn clear() {}

        #[tool(task)]
        fn audit() {}

        #[resource("store://hours")]
        fn hours() -> &'static str {
            "9 to 5"
        }

        #[resource("store://window/1")]
        fn window() -> &'static str {
            "toys"
        }

        #[resource("store://7/1")]
        fn corner() -> &'static str {
            "tools"
        }

        #[resource("store://{aisle}/{shelf}{?page}")]
        fn shelf(aisle: &str, shelf: u8, page: Option<String>) -> String {
            format!("{aisle} {shelf} {page:?}")
        }

        #[prompt]
        fn review(item: &str) -> String {
            item.to_owned()
        }
    }
}

pub(crate) mod strict {
    pub(crate) struct Store;

    #[mcp_runtime::toolbox]
    impl Store {
        #[tool(scope = "admin", confirm = "Clear it?")]
        fn clear() {}

        #[tool(task = "required")]
        fn audit() {}

        #[resource("store://hours", scope = "staff")]
        fn hours() -> &'static str {
            "9 to 5"
        }

        // The first variable has taken the name of the second.
        #[resource("store://{shelf}/{board}{?page}", scope = "staff")]
        fn shelf(shelf: u32, board: u8, page: Option<u16>) -> String {
            format!("{shelf} {board} {page:?}")
        }

        #[prompt(scope = "staff")]
        fn review(item: u32) -> String {
            item.to_string()
        }
    }
}
