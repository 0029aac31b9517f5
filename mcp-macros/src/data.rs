//! `#[data]` on a struct or enum.

use proc_macro2::TokenStream;
use quote::quote;

use crate::attr::Options;
use crate::errors::Errors;

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let runtime = Options::only_runtime(options, &mut errors);
    let path = |name: &str| format!("{}::{name}", runtime.to_string().replace(' ', ""));
    let (serde, schemars) = (path("serde"), path("schemars"));
    quote! {
        #errors
        #[derive(#runtime::serde::Serialize, #runtime::serde::Deserialize, #runtime::schemars::JsonSchema)]
        #[serde(crate = #serde)]
        #[schemars(crate = #schemars)]
        #item
    }
}
