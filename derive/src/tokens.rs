//! What the derive can learn from the spelling of a type or an expression.

use std::ops::RangeInclusive;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{
    BinOp, ConstParam, GenericArgument, GenericParam, Generics, Lifetime, Lit, PathArguments, Type,
    TypeParam,
};

/// The last name in a type's path, and the types among its arguments.
pub(crate) fn arguments_of(ty: &Type) -> Option<(&Ident, Vec<&Type>)> {
    let last = match ty {
        Type::Group(group) => return arguments_of(&group.elem),
        Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    let PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return None;
    };
    let types = arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    Some((&last.ident, types.collect()))
}

/// The `T` of a type that is spelled `wrapper<T>`.
pub(crate) fn argument_of<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let (name, arguments) = arguments_of(ty)?;
    arguments.first().copied().filter(|_| name == wrapper)
}

/// The width of one of Rust's own integers.
pub(crate) fn bits_of(ty: &impl ToTokens) -> Option<u32> {
    ty.to_token_stream()
        .to_string()
        .strip_prefix(['u', 'i'])?
        .parse()
        .ok()
}

/// The numbers that a `bool`, or one of Rust's integers of up to 64 bits, holds.
pub(crate) fn range_of(ty: &impl ToTokens) -> Option<RangeInclusive<i128>> {
    let name = ty.to_token_stream().to_string();
    let bits = match name.as_str() {
        "bool" => 1,
        "usize" | "isize" => 64,
        _ => bits_of(ty).filter(|bits| (8..=64).contains(bits))?,
    };
    Some(match name.starts_with('i') {
        true => -(1 << (bits - 1))..=(1 << (bits - 1)) - 1,
        false => 0..=(1 << bits) - 1,
    })
}

/// Whether an expression has only operators and integers with no suffix, and so takes its type from
/// where it stands.
pub(crate) fn is_untyped(expression: &impl ToTokens) -> bool {
    expression
        .to_token_stream()
        .into_iter()
        .all(|token| match token {
            TokenTree::Group(group) => is_untyped(&group.stream()),
            TokenTree::Literal(literal) => {
                matches!(Lit::new(literal), Lit::Int(number) if number.suffix().is_empty())
            }
            TokenTree::Punct(_) => true,
            TokenTree::Ident(_) => false,
        })
}

/// The names in `tokens`, without lifetimes and without those that follow a dot.
pub(crate) fn names(tokens: &impl ToTokens) -> Vec<Ident> {
    let mut found = Vec::new();
    let mut before = [' '; 2];
    for token in tokens.to_token_stream() {
        let is_member = before[1] == '.' && before[0] != '.';
        match &token {
            TokenTree::Group(group) => found.extend(names(&group.stream())),
            TokenTree::Ident(name) if !is_member && before[1] != '\'' => found.push(name.clone()),
            _ => {}
        }
        before = [
            before[1],
            if let TokenTree::Punct(mark) = token {
                mark.as_char()
            } else {
                ' '
            },
        ];
    }
    found
}

/// The names in `tokens` that stand alone: not those in a path, nor those of a function or a macro.
pub(crate) fn lone_names(tokens: &impl ToTokens) -> Vec<Ident> {
    let tokens: Vec<_> = tokens.to_token_stream().into_iter().collect();
    let mut found = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..index], &tokens[index + 1..]);
        match token {
            TokenTree::Group(group) => found.extend(lone_names(&group.stream())),
            TokenTree::Ident(name) if !is_qualified(before) && !is_head(after) => {
                found.push(name.clone())
            }
            _ => {}
        }
    }
    found
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// Whether a name after these tokens is a member, a lifetime or a later part of a path.
fn is_qualified(before: &[TokenTree]) -> bool {
    match before {
        [.., a, b] if is_mark(a, ':') && is_mark(b, ':') => true,
        [.., a, b] if is_mark(a, '.') && is_mark(b, '.') => false,
        [.., last] => is_mark(last, '.') || is_mark(last, '\''),
        [] => false,
    }
}

/// Whether a name before these tokens starts a path or a call.
fn is_head(after: &[TokenTree]) -> bool {
    match after {
        [TokenTree::Group(group), ..] => group.delimiter() == Delimiter::Parenthesis,
        [bang, TokenTree::Group(_), ..] => is_mark(bang, '!'),
        [a, b, ..] => is_mark(a, ':') && is_mark(b, ':'),
        _ => false,
    }
}

/// `tokens` with each name passed through `change`, which is told whether it names a lifetime.
fn renamed(tokens: TokenStream, change: &impl Fn(Ident, bool) -> TokenStream) -> TokenStream {
    let mut after_quote = false;
    let each = |token: TokenTree| {
        let is_quote = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '\'');
        let is_lifetime = std::mem::replace(&mut after_quote, is_quote);
        match token {
            TokenTree::Group(group) => {
                let mut changed = Group::new(group.delimiter(), renamed(group.stream(), change));
                changed.set_span(group.span());
                changed.into_token_stream()
            }
            TokenTree::Ident(name) => change(name, is_lifetime),
            other => other.into(),
        }
    };
    tokens.into_iter().flat_map(each).collect()
}

/// The type with every lifetime replaced by one.
pub(crate) fn with_lifetime(ty: &impl ToTokens, lifetime: &Lifetime) -> TokenStream {
    renamed(ty.to_token_stream(), &|name, is_lifetime| {
        if is_lifetime {
            lifetime.ident.to_token_stream()
        } else {
            name.into_token_stream()
        }
    })
}

/// Like [`with_lifetime`], but replaces only the lifetimes that `generics` declares.
pub(crate) fn borrowing_for(
    tokens: &dyn ToTokens,
    generics: &Generics,
    lifetime: &Lifetime,
) -> TokenStream {
    renamed(
        tokens.to_token_stream(),
        &|name, is_lifetime| match is_lifetime
            && generics.lifetimes().any(|own| own.lifetime.ident == name)
        {
            true => lifetime.ident.to_token_stream(),
            false => name.into_token_stream(),
        },
    )
}

/// A parameter as an impl declares it.
pub(crate) fn without_default(parameter: &GenericParam) -> TokenStream {
    match parameter {
        GenericParam::Type(TypeParam { ident, bounds, .. }) => quote!(#ident: #bounds),
        GenericParam::Const(ConstParam { ident, ty, .. }) => quote!(const #ident: #ty),
        lifetime => lifetime.to_token_stream(),
    }
}

/// The type with `Self` spelled out, for use outside the type's own impls.
pub(crate) fn without_self(ty: &impl ToTokens, own: &TokenStream) -> TokenStream {
    renamed(ty.to_token_stream(), &|name, _| {
        if name == "Self" {
            own.clone()
        } else {
            name.into_token_stream()
        }
    })
}

/// The method of `i128` for an operator in a count.
pub(crate) fn checked_operation(operator: BinOp) -> Option<TokenStream> {
    Some(match operator {
        BinOp::Add(_) => quote!(checked_add),
        BinOp::Sub(_) => quote!(checked_sub),
        BinOp::Mul(_) => quote!(checked_mul),
        BinOp::Div(_) => quote!(checked_div),
        BinOp::Rem(_) => quote!(checked_rem),
        _ => return None,
    })
}

/// A type as a person would write it, for a message.
pub(crate) fn text_of(ty: &impl ToTokens) -> String {
    ty.to_token_stream()
        .to_string()
        .replace(' ', "")
        .replace(',', ", ")
}

pub(crate) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut after_lower = false;
    for letter in name.chars() {
        if letter.is_uppercase() && after_lower {
            snake.push('_');
        }
        after_lower = !letter.is_uppercase() && letter != '_';
        snake.extend(letter.to_lowercase());
    }
    snake
}
