//! The header: a struct for each type, and its three functions.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::collections::HashSet;

use super::code::{Code, comment, declaration, emit, words};
use super::storage::{Storage, members};
use crate::schema_file::model::{
    Body, Choice, Constant, Count, Definition, Field, Id, Optional, Presence, Ty,
};
use crate::schema_file::primitive::Primitive;
use crate::schema_file::validate::types_in;

const CONTRACT: &str = "\
/* Each type has three functions. The first two return SUCCESS or an error of the library's.
 *
 *   pack    appends the value. After an error, the buffer is as it was.
 *   unpack  overwrites the value with the next one in the buffer, which may come from anyone.
 *           After an error, the buffer is as it was and there is nothing to free.
 *   free    frees all that unpacking allocated inside the value, and zeroes it.
 */";

pub(super) fn text(storage: &Storage<'_>) -> String {
    let mut header = Header {
        storage,
        names: Code::default(),
        bodies: Code::default(),
        done: HashSet::new(),
        named: HashSet::new(),
    };
    storage
        .definitions()
        .for_each(|definition| header.name(definition));
    for container in &storage.containers {
        emit!(
            header.names,
            "typedef struct {0}_{1} {0}_{1}_t;",
            storage.prefix,
            container.name
        );
    }
    let (structs, mut aliases) = (core::mem::take(&mut header.names.text), Code::default());
    storage
        .definitions()
        .for_each(|definition| header.alias(definition, &mut aliases));
    storage
        .definitions()
        .for_each(|definition| header.definition(definition));
    storage
        .containers
        .iter()
        .for_each(|container| header.complete(container.ty));
    let types = format!("{structs}{}\n{}", aliases.text, header.bodies.text);

    let (guard, buffer) = (
        storage.prefix.to_ascii_uppercase() + "_H",
        storage.buffer_type(),
    );
    let functions = storage.definitions().map(|definition| {
        let name = storage.public_name(definition);
        format!(
            "int {name}_pack({buffer} *buffer, const {name}_t *value);\n\
             int {name}_unpack({buffer} *buffer, {name}_t *value);\n\
             void {name}_free({name}_t *value);\n\n"
        )
    });
    let library = match storage.is_pmix() {
        true => "#include <pmix.h>",
        false => {
            "#include \"opal_config.h\"\n#include \"opal/constants.h\"\n#include \"opal/dss/dss.h\""
        }
    };
    format!(
        "#ifndef {guard}\n#define {guard}\n\n{library}\n\n\
         #include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n#include <sys/time.h>\n#include <sys/types.h>\n\n\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{}{types}{}\n\n{}#ifdef __cplusplus\n}}\n#endif\n\n#endif\n",
        blobs(storage, &types),
        CONTRACT.replace("SUCCESS", &storage.constant("SUCCESS")),
        String::from_iter(functions),
    )
}

/// The structs for raw bytes, if the `types` have any.
fn blobs(storage: &Storage<'_>, types: &str) -> String {
    let [bytes, unknown] = ["bytes", "unknown"].map(|name| format!("{}_{name}_t", storage.prefix));
    let is_used = |name: &str| words(types).any(|word| word == name);
    let mut text = String::new();
    if is_used(&bytes) || is_used(&unknown) {
        text +=
            &format!("typedef struct {{\n    size_t size;\n    uint8_t *data;\n}} {bytes};\n\n");
    }
    if is_used(&unknown) {
        let mode = if storage.is_pmix() {
            ""
        } else {
            "    opal_dss_buffer_type_t mode; /* They can be packed only in this one. */\n"
        };
        text += &format!(
            "/* What a later version has added. Leave it zeroed in a new value. */\ntypedef struct {{\n    {bytes} bytes;\n{mode}}} {unknown};\n\n"
        );
    }
    text
}

struct Header<'s> {
    storage: &'s Storage<'s>,
    names: Code,
    bodies: Code,
    /// The structs that have their bodies.
    done: HashSet<String>,
    /// The newtypes that have their `typedef`.
    named: HashSet<&'s str>,
}

impl<'s> Header<'s> {
    fn name(&mut self, definition: &Definition) {
        let name = self.storage.public_name(definition);
        match self.storage.native(definition) {
            Some(native) => emit!(self.names, "typedef {} {name}_t;", native.ty),
            None if matches!(definition.body, Body::Newtype(_)) => {}
            None => emit!(self.names, "typedef struct {name} {name}_t;"),
        }
    }

    /// Declares a newtype, after those that it is spelled with.
    fn alias(&mut self, definition: &'s Definition, code: &mut Code) {
        let (storage, Body::Newtype(only)) = (self.storage, &definition.body) else {
            return;
        };
        if storage.native(definition).is_some() || !self.named.insert(&definition.name) {
            return;
        }
        let mut ty = storage.stored(&only.ty);
        while matches!(ty, Ty::Box(_)) || storage.is_nullable_pointer(ty) {
            ty = storage.stored(ty.parts()[0]);
        }
        if let Ty::Named(name) = ty {
            self.alias(storage.document.definition(name), code);
        }
        let name = storage.public_name(definition) + "_t";
        emit!(
            code,
            "typedef {};{}",
            declaration(&storage.type_of(&only.ty), &name),
            notes(only)
        );
    }

    /// Writes the body of the struct that holds `ty`, if it is held by value.
    fn complete(&mut self, ty: &'s Ty) {
        let (storage, ty) = (self.storage, self.storage.stored(ty));
        match ty {
            Ty::Named(name) => self.definition(storage.document.definition(name)),
            Ty::List(_) | Ty::Option(_) | Ty::Tuple(_)
                if !storage.is_nullable_pointer(ty) && self.done.insert(storage.type_of(ty)) =>
            {
                match ty {
                    Ty::Tuple(fields) => fields.iter().for_each(|field| self.complete(&field.ty)),
                    _ if !ty.is_indirect() => self.complete(ty.parts()[0]),
                    _ => {}
                }
                let name = storage.type_of(ty);
                emit!(self.bodies, "struct {} {{", &name[..name.len() - 2]);
                self.members(
                    storage
                        .members_of_container(ty)
                        .into_iter()
                        .map(|member| member + ";")
                        .collect(),
                );
                self.bodies.add("};\n");
            }
            _ => {}
        }
    }

    fn definition(&mut self, definition: &'s Definition) {
        let name = self.storage.public_name(definition);
        if self.storage.native(definition).is_some() || !self.done.insert(format!("{name}_t")) {
            return;
        }
        types_in(definition).for_each(|ty| self.complete(ty));
        if let Body::Enum(choice) = &definition.body {
            self.kinds(definition);
            self.open(definition);
            self.union(definition, choice);
        } else if let Body::Struct(fields) | Body::Columns(fields) = &definition.body {
            self.open(definition);
            self.fields(fields);
        } else {
            return;
        }
        self.bodies.add("};\n");
    }

    fn open(&mut self, definition: &Definition) {
        if let Some(check) = &definition.check {
            self.bodies
                .add(&comment(&format!("Rust checks it with `{check}`.")));
        }
        emit!(
            self.bodies,
            "struct {} {{",
            self.storage.public_name(definition)
        );
    }

    fn kinds(&mut self, definition: &Definition) {
        let kinds = self.storage.kinds(definition);
        self.bodies.add("typedef enum {");
        kinds
            .constants
            .iter()
            .for_each(|constant| emit!(self.bodies, "{constant},"));
        emit!(self.bodies, "}} {};\n", kinds.ty);
    }

    fn union(&mut self, definition: &Definition, choice: &Choice) {
        let (storage, kinds) = (self.storage, self.storage.kinds(definition));
        emit!(self.bodies, "{} kind;", kinds.ty);
        if choice.unknown.is_none()
            && choice
                .variants
                .iter()
                .all(|variant| variant.fields.is_empty())
        {
            return;
        }
        self.bodies.add("union {");
        for (variant, name) in choice.variants.iter().zip(&kinds.members) {
            if variant.id == Id::Other {
                self.bodies
                    .add("/* Any other variant, which starts with its discriminant. */");
            }
            match &variant.fields[..] {
                [] => {}
                [only] if only.name.is_empty() => emit!(
                    self.bodies,
                    "{};{}",
                    declaration(&storage.type_of(&only.ty), name),
                    notes(only)
                ),
                fields => {
                    self.bodies.add("struct {");
                    self.fields(fields);
                    emit!(self.bodies, "}} {name};");
                }
            }
        }
        if let Some(name) = kinds.members.get(choice.variants.len()) {
            self.bodies.add("struct {");
            emit!(
                self.bodies,
                "{} discriminant;",
                storage.type_of(&choice.discriminant)
            );
            emit!(self.bodies, "{}_unknown_t fields;", storage.prefix);
            emit!(self.bodies, "}} {name};");
        }
        self.bodies.add("} as;");
    }

    fn fields(&mut self, fields: &[Field]) {
        let stored = fields
            .iter()
            .zip(members(fields))
            .filter(|(field, _)| !field.implied);
        let member = |(field, name): (&Field, String)| {
            format!(
                "{};{}",
                declaration(&self.storage.type_of(&field.ty), &name),
                notes(field)
            )
        };
        self.members(stored.map(member).collect());
    }

    fn members(&mut self, members: Vec<String>) {
        members.iter().for_each(|member| self.bodies.add(member));
        if members.is_empty() {
            self.bodies
                .add("char unused; /* C has no empty structs. */");
        }
    }
}

/// What the C type of a field does not say, as a comment.
fn notes(field: &Field) -> String {
    let mut notes = Vec::new();
    notes.extend(field.when.iter().map(|text| format!("only if `{text}`")));
    notes.extend(
        field
            .check
            .iter()
            .map(|text| format!("Rust checks it with `{text}`")),
    );
    if let Some(list) = field.list() {
        notes.extend(list.unique.map(|_| "no key repeats".into()));
        if let Count::Computed(text) = &list.count {
            notes.push(format!("its count is `{text}`"));
        }
    }
    match &field.ty {
        Ty::Option(optional) => {
            if let Optional {
                by: Presence::None(Constant::Value(none)),
                ..
            } = &**optional
            {
                notes.push(format!("{none} means none"));
            }
        }
        Ty::Primitive(Primitive::String) => notes.push("UTF-8".into()),
        Ty::Primitive(Primitive::NullableString) => notes.push("UTF-8, or NULL".into()),
        Ty::Primitive(Primitive::Text) => notes.push("may be NULL".into()),
        Ty::Primitive(Primitive::Buffer) => {
            notes.push("the bytes of a buffer of the same mode".into())
        }
        Ty::MaxLen(max_len) => notes.push(format!("at most {max_len} bytes")),
        _ => {}
    }
    if notes.is_empty() {
        String::new()
    } else {
        format!(" {}", comment(&notes.join("; ")))
    }
}
