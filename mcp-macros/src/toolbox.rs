//! `#[toolbox]` on an `impl` block.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{ImplItem, ItemImpl, LitStr, parse_quote_spanned};

use crate::ast::{self, Function, Item};
use crate::attr::{self, Kind, Options};
use crate::errors::Errors;
use crate::expand::{self, at, local};
use crate::valid;

/// An annotated method, and the `#[cfg]`s under which it is one.
struct Member {
    function: Function,
    cfgs: TokenStream,
    allowances: TokenStream,
    is_sound: bool,
    /// The attribute's name, if it was written without a path.
    attribute: Option<Ident>,
}

pub(crate) fn expand(options: TokenStream, input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let runtime = Options::only_runtime(options, &mut errors);
    let (mut members, mut reports) = (Vec::new(), errors.into_token_stream());
    let Some((header, block)) = read_block(input.clone(), &mut members, &mut reports) else {
        let error = syn::Error::new(Span::call_site(), "`#[toolbox]` goes on an `impl` block");
        return error.into_compile_error().into_iter().chain(input).collect();
    };
    reports.extend(duplicates(&members));

    let (this, toolbox) = (local("this"), local("toolbox"));
    let entries = members.iter().filter(|member| member.is_sound).map(
        |Member { function, cfgs, allowances, .. }| {
            let (kind, ident) =
                (Ident::new(function.kind.name(), Span::call_site()), &function.signature.ident);
            let entry = expand::entry(function, &quote!(Self::#ident), &runtime);
            quote!(#cfgs #allowances let #toolbox = #toolbox.#kind({ #entry });)
        },
    );
    let (state, mut generics) = (&header.self_ty, header.generics.clone());
    generics
        .make_where_clause()
        .predicates
        .push(parse_quote_spanned!(at(state)=> Self: ::core::marker::Send + ::core::marker::Sync + 'static));
    let (parameters, _, bounds) = generics.split_for_impl();
    let imports = use_imports(&members, &runtime);
    quote! {
        #reports
        #block
        impl #parameters #runtime::__private::Entries for #state #bounds {
            fn entries(#this: ::std::sync::Arc<Self>) -> #runtime::Toolbox {
                #imports
                let #toolbox = #runtime::Toolbox::new();
                #(#entries)*
                #toolbox
            }
        }
    }
}

/// The block's header, and the block without our attributes.
fn read_block(
    input: TokenStream,
    members: &mut Vec<Member>,
    reports: &mut TokenStream,
) -> Option<(ItemImpl, TokenStream)> {
    let mut tokens: Vec<_> = input.into_iter().collect();
    let TokenTree::Group(body) = tokens.pop()? else { return None };
    let header = syn::parse2(quote!(#(#tokens)* {})).ok()?;
    let read_items = |input: ParseStream| {
        let mut items = TokenStream::new();
        input
            .call(syn::Attribute::parse_inner)?
            .iter()
            .for_each(|attribute| attribute.to_tokens(&mut items));
        while !input.is_empty() {
            let ahead = input.fork();
            if let Ok(mut method) = ahead.parse::<Item>() {
                input.advance_to(&ahead);
                members.extend(read_method(&mut method, reports));
                method.to_tokens(&mut items);
            } else {
                input.parse::<ImplItem>()?.to_tokens(&mut items);
            }
        }
        Ok(items)
    };
    let mut stripped =
        proc_macro2::Group::new(body.delimiter(), read_items.parse2(body.stream()).ok()?);
    stripped.set_span(body.span());
    Some((header, quote!(#(#tokens)* #stripped)))
}

fn read_method(method: &mut Item, reports: &mut TokenStream) -> Option<Member> {
    let mut errors = Errors::default();
    let mut attributes = attr::take(&mut method.attributes, &Kind::ALL.map(Kind::name)).into_iter();
    let taken = attributes.next()?;
    for extra in attributes {
        errors.add(
            extra.path,
            "a method is one tool, resource or prompt; write a second method that calls this one",
        );
    }
    let name = &taken.path.segments.last()?.ident;
    let kind = Kind::ALL.into_iter().find(|kind| name == kind.name())?;
    let function = Function::read(kind, taken.options, method, &mut errors);
    valid::check(&function, &mut errors);
    errors.to_tokens(reports);
    let (own, conditions) = (ast::cfgs(&method.attributes), taken.conditions);
    let cfgs = quote!(#(#own)* #(#[cfg(#conditions)])*);
    Some(Member {
        function,
        cfgs,
        allowances: ast::allowances(&method.attributes),
        is_sound: errors.is_empty(),
        attribute: taken.path.get_ident().cloned(),
    })
}

/// Each error stands under both methods' `#[cfg]`s, so that alternatives may share a name.
fn duplicates(members: &[Member]) -> TokenStream {
    let (mut reports, mut seen) = (TokenStream::new(), Vec::<(&Member, String)>::new());
    for member in members {
        let kind = member.function.kind;
        for (key, text) in member.function.keys().into_iter().map(|key| (key, LitStr::value(key))) {
            for (earlier, _) in seen
                .iter()
                .filter(|(earlier, known)| earlier.function.kind == kind && *known == text)
            {
                let error = syn::Error::new(
                    key.span(),
                    format!("this toolbox already has a {} `{text}`; rename one", kind.name()),
                );
                reports.extend([
                    earlier.cfgs.clone(),
                    member.cfgs.clone(),
                    error.into_compile_error(),
                ]);
            }
            seen.push((member, text));
        }
    }
    reports
}

/// The inner attributes need no import, and one that the user wrote anyway must not seem unused.
/// This names each attribute through the user's module, or failing that through ours.
fn use_imports(members: &[Member], runtime: &TokenStream) -> TokenStream {
    let mut names: Vec<_> = members.iter().filter_map(|member| member.attribute.as_ref()).collect();
    names.sort();
    names.dedup();
    quote! {
        #[allow(unused_imports)]
        {
            use self::*;
            use #runtime::__private::attributes::*;
            #(use #names as _;)*
        }
    }
}
