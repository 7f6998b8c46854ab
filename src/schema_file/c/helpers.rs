//! The static functions that generated code stands on. A file gets only those that it uses.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashSet;

use super::code::words;
use super::storage::Storage;

/// A blank line separates the definitions, and each comes after those that it uses. In the common
/// ones, `LIBRARY_` stands for the library's prefix.
const COMMON: &str = include_str!("helpers/common.c");
const OPAL: &str = include_str!("helpers/opal.c");
const PMIX: &str = include_str!("helpers/pmix.c");

pub(super) fn used_by(functions: &str, storage: &Storage<'_>) -> String {
    let (includes, own) = if storage.is_pmix() { PMIX } else { OPAL }
        .split_once("\n\n")
        .unwrap_or_default();
    let all = format!("{COMMON}\n{own}")
        .replace(
            "LIBRARY_NO_MEMORY",
            if storage.is_pmix() {
                "PMIX_ERR_NOMEM"
            } else {
                "OPAL_ERR_OUT_OF_RESOURCE"
            },
        )
        .replace("LIBRARY_", &storage.constant(""))
        .replace("library_buffer_t", storage.buffer_type())
        .replace("wire_", &format!("{}_", storage.prefix));
    let (mut needed, mut used) = (HashSet::<_>::from_iter(uses(functions)), Vec::new());
    for definition in all.trim_end().rsplit("\n\n") {
        if needed.contains(name_of(definition)) {
            needed.extend(uses(definition));
            used.push(definition);
        }
    }
    let used = String::from_iter(
        used.into_iter()
            .rev()
            .flat_map(|definition| [definition, "\n\n"]),
    );
    format!(
        "#include <locale.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\n{includes}\n\n{used}"
    )
}

/// The functions that some code calls, and its macros and enums. A member may have a function's name.
fn uses(code: &str) -> impl Iterator<Item = &str> {
    let calls = code.split('(').filter_map(|before| words(before).last());
    let enums = code
        .split("enum ")
        .skip(1)
        .filter_map(|after| words(after).next());
    calls
        .chain(enums)
        .chain(words(code).filter(|word| !word.contains(char::is_lowercase)))
}

/// The name that a function, a macro or an enum defines.
fn name_of(definition: &str) -> &str {
    let line = definition
        .lines()
        .find(|line| !line.starts_with("/*") && !line.starts_with(" *"))
        .unwrap_or_default();
    let head = match line.strip_prefix("#define ") {
        Some(rest) => rest.split([' ', '(']).next(),
        None => line.split(['(', '{']).next(),
    };
    words(head.unwrap_or_default().trim_end())
        .last()
        .unwrap_or_default()
}
