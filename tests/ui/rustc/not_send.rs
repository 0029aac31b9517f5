use std::rc::Rc;

use mcp_runtime::tool;

#[tool]
async fn count() -> usize { //~
    let shared = Rc::new(1);
    std::future::ready(()).await;
    *shared
}

fn main() {}
