//! `#[data]` on a struct or enum.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use crate::attr::Options;
use crate::errors::Errors;

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let runtime = Options::only_runtime(options, &mut errors);
    if syn::parse2::<syn::DeriveInput>(item.clone()).is_err() {
        let error = syn::Error::new(Span::call_site(), "`#[data]` goes on a struct or an enum");
        return error.into_compile_error().into_iter().chain(item).collect();
    }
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
