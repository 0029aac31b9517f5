//! `#[tool]`, `#[resource]` and `#[prompt]` on a free function.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;

use crate::ast::{Function, Item};
use crate::attr::{Kind, default_runtime};
use crate::errors::Errors;
use crate::{expand, valid};

/// Whatever is wrong, the function and a sibling come out, so that one mistake is one error.
pub(crate) fn expand(kind: Kind, options: TokenStream, input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut item) = syn::parse2::<Item>(input.clone()) else {
        let error = syn::Error::new(
            Span::call_site(),
            format!(
                "`#[{}]` goes on a function; on an `impl` block, write `#[toolbox]`",
                kind.name()
            ),
        );
        return error.into_compile_error().into_iter().chain(input).collect();
    };
    let function = Function::read(kind, options, &mut item, &mut errors);
    if let Some(receiver) = item.signature.receiver() {
        errors.add(
            receiver,
            format!(
                "a method can be a {} only in a toolbox; put `#[toolbox]` on its `impl` block",
                kind.name()
            ),
        );
        return quote!(#errors #item);
    }
    valid::check(&function, &mut errors);
    let runtime = function.options.runtime(&mut errors).unwrap_or_else(default_runtime);

    let (ident, visibility) = (&item.signature.ident, &item.visibility);
    let sibling = format_ident!("{}_{}", ident, kind.name(), span = ident.span());
    let entry_type = Ident::new(kind.type_name(), Span::call_site());
    let doc = format!(" The registry entry of the {} `{}`.", kind.name(), ident.unraw());
    let body = match errors.is_empty() {
        true => expand::entry(&function, &ident.to_token_stream(), &runtime),
        false => quote!(::core::unreachable!()),
    };
    quote! {
        #errors
        #item
        #[doc = #doc]
        #visibility fn #sibling() -> #runtime::#entry_type {
            #body
        }
    }
}
