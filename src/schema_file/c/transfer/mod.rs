//! The functions that pack and unpack. One walk writes both, since they take the same steps.

mod list;
mod record;
mod value;

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::mem;
use std::collections::HashMap;

use super::Refusal;
use super::code::{Code, Place, words};
use super::extent::Property;
use super::names::Scope;
use super::storage::Storage;
use crate::schema_file::model::{Definition, Ty};
use crate::wire::framing::Frame;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    Pack,
    Unpack,
}

impl Way {
    fn pick<T>(self, pack: T, unpack: T) -> T {
        if self == Self::Pack { pack } else { unpack }
    }
}

pub(super) struct Transfers<'s> {
    storage: &'s Storage<'s>,
    may_be_empty: Property<'s>,
    runs_to_the_end: Property<'s>,
    /// If a type holds itself, every function counts its depth.
    counts_depth: bool,

    /// The function for the contents of each type, by the framing that those inherit.
    named: HashMap<(&'s str, Way, u8), String>,
    waiting: Vec<(String, &'s Definition, Way, Frame)>,
    names: Scope,
    prototypes: String,
    functions: String,
    refusals: BTreeSet<Refusal>,

    // The function that is being written.
    way: Way,
    code: Code,
    /// The expression for the buffer.
    buffer: String,
    /// The type and the field.
    path: String,
    /// How many runs of `columns` types lie around this point.
    columns_open: usize,
}

impl<'s> Transfers<'s> {
    pub(super) fn all(storage: &'s Storage<'s>) -> Result<String, Vec<Refusal>> {
        let document = storage.document;
        let mut transfers = Self {
            storage,
            may_be_empty: Property::may_be_empty(document),
            runs_to_the_end: Property::runs_to_the_end(document),
            counts_depth: !Property::is_finite(document).holds_for(&document.root),
            named: HashMap::new(),
            waiting: Vec::new(),
            names: Scope::default(),
            prototypes: String::new(),
            functions: String::new(),
            refusals: BTreeSet::new(),
            way: Way::Pack,
            code: Code::body(),
            buffer: "buffer".into(),
            path: String::new(),
            columns_open: 0,
        };
        let public = String::from_iter(
            storage
                .definitions()
                .map(|definition| transfers.public(definition)),
        );
        match transfers.refusals.is_empty() {
            true => Ok(format!(
                "{}\n{}{public}",
                transfers.prototypes, transfers.functions
            )),
            false => Err(transfers.refusals.into_iter().collect()),
        }
    }

    fn public(&mut self, definition: &'s Definition) -> String {
        let [pack, unpack] = [Way::Pack, Way::Unpack].map(|way| self.whole(definition, way));
        let (name, buffer, success) = (
            self.storage.public_name(definition),
            self.storage.buffer_type(),
            self.storage.constant("SUCCESS"),
        );
        let depth = if self.counts_depth { ", 0" } else { "" };
        format!(
            "int {name}_pack({buffer} *buffer, const {name}_t *value)
{{
    size_t used = buffer->bytes_used;
    return keep_if_whole(buffer, used, {pack}(buffer, value{depth}));
}}

int {name}_unpack({buffer} *buffer, {name}_t *value)
{{
    char *start = buffer->unpack_ptr;
    memset(value, 0, sizeof *value);
    int status = {unpack}(buffer, value{depth});
    if ({success} != status) {{
        buffer->unpack_ptr = start;
        {name}_free(value);
    }}
    return status;
}}

"
        )
    }

    /// Writes the function for a value by itself, and all that it calls. Returns its name.
    fn whole(&mut self, definition: &'s Definition, way: Way) -> String {
        (self.way, self.path) = (way, definition.name.clone());
        let (storage, ty) = (self.storage, Ty::Named(definition.name.clone()));
        let name = if definition.id.is_none() && !storage.is_leaf(&ty) {
            self.contents_function(definition, Frame::Call)
        } else {
            let name = self.function_name(&format!("one_{}", storage.own_stem(definition)));
            self.function(&name, &storage.type_of(&ty), "", |this, value| {
                this.named(definition, value, Frame::Call)
            });
            name
        };
        while let Some((name, definition, way, frame)) = self.waiting.pop() {
            (self.way, self.path) = (way, definition.name.clone());
            let ty = storage.public_name(definition) + "_t";
            self.function(&name, &ty, "", |this, value| {
                this.contents(definition, value, frame)
            });
        }
        name
    }

    /// The name of the function for what follows a type's header.
    fn contents_function(&mut self, definition: &'s Definition, outer: Frame) -> String {
        let frame = if definition.id.is_some() {
            Frame::Tagged
        } else {
            outer
        };
        let key = (&*definition.name, self.way, frame as u8);
        if let Some(name) = self.named.get(&key) {
            return name.clone();
        }
        let suffix = match frame {
            Frame::Tagged if definition.id.is_none() => "_tagged",
            Frame::Bare => "_bare",
            _ => "",
        };
        let name = self.function_name(&format!("{}{suffix}", self.storage.own_stem(definition)));
        self.waiting
            .push((name.clone(), definition, self.way, frame));
        self.named.entry(key).or_insert(name).clone()
    }

    fn function_name(&mut self, stem: &str) -> String {
        self.names
            .add(&format!("{}_{stem}", self.way.pick("pack", "unpack")))
    }

    /// Writes a function of a buffer, a pointer to a `ty`, and any `more` parameters.
    fn function(&mut self, name: &str, ty: &str, more: &str, body: impl FnOnce(&mut Self, &Place)) {
        let outer = (
            mem::replace(&mut self.code, Code::body()),
            mem::replace(&mut self.buffer, "buffer".into()),
        );
        if self.counts_depth {
            self.fail_if("depth > MAX_DEPTH");
        }
        body(self, &Place::Behind("value".into()));
        let body = mem::replace(&mut self.code, outer.0).text;
        self.buffer = outer.1;

        let value = match (self.way, ty.ends_with('*')) {
            (Way::Pack, true) => format!("{ty}const *value"),
            (Way::Pack, false) => format!("const {ty} *value"),
            (Way::Unpack, _) => super::code::declaration(ty, "*value"),
        };
        let depth = if self.counts_depth { ", int depth" } else { "" };
        let head = format!(
            "static int {name}({} *buffer, {value}{more}{depth})",
            self.storage.buffer_type()
        );
        let is_used = |name: &&str| words(&body).any(|word| word == *name);
        let unused = ["buffer", "value"]
            .into_iter()
            .filter(|name| !is_used(name))
            .map(|name| format!("    (void){name};\n"));
        let overflow = if body.contains("&overflow)") {
            "    bool overflow = false;\n"
        } else {
            ""
        };
        let (unused, success) = (String::from_iter(unused), self.storage.constant("SUCCESS"));
        self.prototypes += &format!("{head};\n");
        self.functions +=
            &format!("{head}\n{{\n{unused}{overflow}{body}    return {success};\n}}\n\n");
    }

    /// A call of a function that [`function`](Self::function) wrote.
    fn call(&self, name: &str, buffer: &str, place: &Place, more: &str) -> String {
        let depth = if self.counts_depth { ", depth + 1" } else { "" };
        format!("{name}({buffer}, {}{more}{depth})", place.address())
    }

    /// A call of the helper `put` or `take` with this ending. PMIx has only one framing.
    fn helper(&mut self, ending: &str, frame: Frame, arguments: &str) -> String {
        let framing = match (frame, self.storage.is_pmix()) {
            (Frame::Call, true) => "",
            (_, true) => {
                self.refuse("PMIx_Data_pack writes only whole calls, and this has another framing");
                ""
            }
            (Frame::Bare, _) => " BARE,",
            (Frame::Tagged, _) => " TAGGED,",
            (Frame::Call, _) => " CALL,",
        };
        format!(
            "{}{ending}({},{framing} {arguments})",
            self.way.pick("put", "take"),
            self.buffer
        )
    }

    fn attempt(&mut self, step: &str) {
        self.code.add(&format!("TRY({step});"));
    }

    fn error(&self) -> &'static str {
        self.way.pick("BAD_VALUE", "BAD_BYTES")
    }

    fn fail_if(&mut self, condition: &str) {
        self.code
            .add(&format!("if ({condition}) return {};", self.error()));
    }

    fn refuse(&mut self, reason: impl ToString) {
        self.refusals.insert(Refusal {
            path: self.path.clone(),
            reason: reason.to_string(),
        });
    }
}
