//! `#[data]` on a struct or enum.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use crate::attr::Options;
use crate::errors::Errors;
use crate::tokens::find;

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let runtime = Options::only_runtime(options, &mut errors);
    let Ok(input) = syn::parse2::<syn::DeriveInput>(item.clone()) else {
        let error = syn::Error::new(Span::call_site(), "`#[data]` goes on a struct or an enum");
        return error.into_compile_error().into_iter().chain(item).collect();
    };
    let derived = input.attrs.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let derives = [("serde", "Serialize"), ("serde", "Deserialize"), ("schemars", "JsonSchema")]
        .into_iter()
        .filter(|(_, name)| !derived.clone().any(|attribute| find(attribute, name).is_some()))
        .map(|(library, name)| [library, name].map(|part| Ident::new(part, Span::call_site())))
        .map(|[library, name]| quote!(#runtime::#library::#name));
    let path = |name: &str| format!("{}::{name}", runtime.to_string().replace(' ', ""));
    let (serde, schemars) = (path("serde"), path("schemars"));
    quote! {
        #errors
        #[derive(#(#derives),*)]
        #[serde(crate = #serde)]
        #[schemars(crate = #schemars)]
        #item
    }
}
