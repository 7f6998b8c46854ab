//! Turns the names of a schema into identifiers that mean nothing else to C or C++.

use alloc::format;
use alloc::string::String;
use std::collections::HashSet;

/// Keywords, and the lower-case macros of the compilers and of the headers that the libraries include.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class co_await co_return co_yield compl complex concept const const_cast consteval constexpr constinit \
    continue decltype default delete do double dynamic_cast else enum errno explicit export extern false float for \
    friend goto i386 if imaginary inline int linux long math_errhandling mutable namespace new noexcept noreturn not \
    not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires restrict return \
    sched_priority short signed sizeof static static_assert static_cast stderr stdin stdout struct switch template \
    this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using virtual \
    void volatile wchar_t while xor xor_eq basename";

/// Macros start like this, and a type's name ends in `_t`.
const RESERVED_STARTS: &[&str] = &[
    "si_", "sa_", "st_", "sigev_", "s6_", "h_", "d_", "ifa_", "ifr_", "opal_", "pmix_",
];

fn identifier(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

pub(super) fn prefix(name: &str) -> Result<String, &'static str> {
    let is_plain =
        |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.');
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || !name.chars().all(is_plain) {
        return Err(
            "the name has to start with a letter, and have only letters, digits, `_`, `-` and `.`",
        );
    }
    match &*name.to_ascii_lowercase() {
        "opal" | "orte" | "ompi" | "pmix" | "pthread" | "put" | "take" | "pack" | "unpack" => {
            Err("C uses names that start like this already")
        }
        _ => Ok(identifier(name)),
    }
}

/// The names in one scope.
#[derive(Default)]
pub(super) struct Scope(HashSet<String>);

impl Scope {
    /// An identifier like `name` that is not yet in the scope.
    pub(super) fn add(&mut self, name: &str) -> String {
        let (stem, mut number) = (identifier(name), self.0.len());
        let mut name = stem.clone();
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }

    /// Like [`add`](Self::add), for a name that will stand with no prefix.
    pub(super) fn member(&mut self, name: &str) -> String {
        let name = identifier(name);
        let is_reserved = RESERVED.split_whitespace().any(|word| word == name)
            || RESERVED_STARTS.iter().any(|start| name.starts_with(start))
            || name.ends_with("_t");
        self.add(&match name.chars().next() {
            None => "value".into(),
            Some('a'..='z') if is_reserved => format!("{name}_"),
            Some('a'..='z') => name,
            Some(_) => format!("field_{name}"),
        })
    }
}
