//! Lists: their counts, and their elements one by one or as a run.

use alloc::format;
use alloc::string::{String, ToString};

use super::{Transfers, Way};
use crate::schema_file::c::code::{Place, emit, integer};
use crate::schema_file::c::storage::members;
use crate::schema_file::model::{Body, Count, List, Ty, joined};
use crate::schema_file::primitive::Primitive;
use crate::wire::framing::Frame;

/// An array is part of its struct, which may well lie on the stack.
const MAX_ARRAY_LEN: usize = 1 << 20;
const MAX_COLUMNS_OPEN: usize = 6;
const MAX_FUNCTION_LEN: usize = 1 << 18;

/// The values of a run: the elements of a list, or one member of each.
struct Run<'r> {
    list: &'r Place,
    count: &'r str,
    /// The C type of an element.
    element: &'r str,
    member: String,
}

impl<'s> Transfers<'s> {
    pub(super) fn list(
        &mut self,
        list: &'s List,
        place: &Place,
        mut frame: Frame,
        announced: Option<&str>,
    ) {
        let (buffer, mut count) = (self.buffer.clone(), place.member("count").to_string());
        if self.runs_to_the_end.holds_for(&list.of) {
            return self.refuse("each element needs the buffer to end after it");
        } else if self.may_be_empty.holds_for(&list.of) && !matches!(list.count, Count::Fixed(_)) {
            return self
                .refuse("an element can have no bytes, so the input would not bound their count");
        }
        let has_header = matches!(self.storage.document.core(&list.of), Ty::Named(name) if self.storage.document.definition(name).id.is_none());
        let has_header = !has_header && self.storage.document.has_runs(&list.of);
        match (&list.count, self.way) {
            (Count::Fixed(len @ 1..=MAX_ARRAY_LEN), _) => count = len.to_string(),
            (Count::Fixed(len), _) => {
                return self.refuse(format_args!("a C struct cannot hold an array of {len}"));
            }
            (Count::Type(ty), _) => self.own_count(ty, place, frame),
            (Count::Call, _) if !has_header => {
                self.own_count(&Ty::Primitive(Primitive::Int32), place, Frame::Call)
            }
            (Count::Call, Way::Unpack) => {
                let wanted = self.code.variable("count");
                emit!(self.code, "int32_t {wanted} = 0;");
                emit!(self.code, "TRY(peek_count({buffer}, &{wanted}));");
                emit!(self.code, "RESERVE({buffer}, {place}, {wanted});");
            }
            (Count::Rest, Way::Unpack) => {
                emit!(self.code, "while (unread({buffer}) > 0) {{");
                emit!(self.code, "APPEND({place});");
                self.value(&list.of, &place.item(&format!("{count} - 1")), frame, None);
                return self.code.add("}");
            }
            (Count::Call | Count::Rest, Way::Pack) => {}
            (_, Way::Pack) => {
                _ = announced.inspect(|announced| {
                    self.fail_if(&format!("(int64_t){count} != (int64_t){announced}"))
                })
            }
            (_, Way::Unpack) => emit!(
                self.code,
                "RESERVE({buffer}, {place}, {});",
                announced.unwrap_or("0")
            ),
        }
        if list.count == Count::Call {
            frame = Frame::Call;
        }
        let element = &self.storage.type_of(&list.of);
        let run = Run {
            list: place,
            count: &count,
            element,
            member: String::new(),
        };
        if list.each || list.count == Count::Rest || !self.storage.document.has_runs(&list.of) {
            self.each(&run, |this, place| this.value(&list.of, place, frame, None));
        } else if matches!(list.count, Count::Fixed(_) | Count::Call) {
            self.run(&list.of, &run, frame);
        } else {
            emit!(self.code, "if ({count} > 0) {{");
            self.run(&list.of, &run, frame);
            self.code.add("}");
        }
    }

    fn own_count(&mut self, ty: &'s Ty, list: &Place, frame: Frame) {
        if self.way == Way::Pack {
            let count = self.count_as(ty, list);
            self.put_number(ty, &count, frame);
        } else {
            let count = self.take_number(ty, "count", frame);
            emit!(self.code, "RESERVE({}, {list}, {count});", self.buffer);
        }
    }

    /// The count of a list, after a check that it fits in `ty`.
    pub(super) fn count_as(&mut self, ty: &Ty, list: &Place) -> String {
        let (count, most) = (
            list.member("count"),
            self.storage.document.int_type(ty).map_or(0, |ty| ty.max()),
        );
        self.fail_if(&format!(
            "{count} > {}",
            if most < i32::MAX.into() {
                integer(most)
            } else {
                "INT32_MAX".into()
            }
        ));
        format!("({}){count}", self.storage.type_of(ty))
    }

    fn each(&mut self, run: &Run<'_>, body: impl FnOnce(&mut Self, &Place)) {
        let element = run.list.item(&self.code.repeat(run.count));
        body(
            self,
            &if run.member.is_empty() {
                element
            } else {
                element.member(&run.member)
            },
        );
        self.code.add("}");
    }

    fn run(&mut self, ty: &'s Ty, run: &Run<'_>, frame: Frame) {
        let (storage, document) = (self.storage, self.storage.document);
        let definition = match ty {
            _ if !document.has_runs(ty) => {
                return self.each(run, |this, place| this.value(ty, place, frame, None));
            }
            Ty::Converted(converted) => return self.run(&converted.of, run, frame),
            Ty::Box(inner) if storage.is_leaf(inner) => return self.run(inner, run, frame),
            Ty::Box(inner) => return self.run_of_boxes(inner, run, frame),
            Ty::Named(name) if storage.native(document.definition(name)).is_none() => {
                document.definition(name)
            }
            _ => return self.run_of_leaves(ty, run, frame),
        };
        if !self.header(definition, run.count, frame) {
            return;
        }
        let inner = definition.frames(frame).1;
        match &definition.body {
            Body::Newtype(only) if document.has_runs(&only.ty) => {
                self.run(&only.ty, run, only.frame(inner))
            }
            // Columns inside columns are all spelled out here, so there has to be an end to them.
            Body::Columns(_)
                if self.columns_open == MAX_COLUMNS_OPEN
                    || self.code.text.len() > MAX_FUNCTION_LEN =>
            {
                self.refuse("its columns hold themselves, or too many other columns");
            }
            Body::Columns(fields) => {
                self.columns_open += 1;
                for (field, member) in fields.iter().zip(members(fields)) {
                    // After one refusal, the other columns could only repeat it at great length.
                    if self.refusals.is_empty() || self.columns_open == 1 {
                        self.run(
                            &field.ty,
                            &Run {
                                member: joined(&run.member, &member),
                                ..*run
                            },
                            field.frame(inner),
                        );
                    }
                }
                self.columns_open -= 1;
            }
            _ => self.each(run, |this, place| {
                this.after_header(definition, place, frame)
            }),
        }
    }

    fn run_of_boxes(&mut self, inner: &'s Ty, run: &Run<'_>, frame: Frame) {
        let definition = if let Ty::Named(name) = inner {
            Some(self.storage.document.definition(name))
        } else {
            None
        };
        match definition
            .filter(|definition| matches!(definition.body, Body::Struct(_) | Body::Enum(_)))
        {
            Some(definition) if self.header(definition, run.count, frame) => {
                self.each(run, |this, place| {
                    let place = this.enter_box(inner, place);
                    this.after_header(definition, &place, frame);
                })
            }
            Some(_) => {}
            None => self.refuse("its elements are sent column by column, and lie behind pointers"),
        }
    }

    fn run_of_leaves(
        &mut self,
        ty: &Ty,
        Run {
            list,
            count,
            element,
            member,
        }: &Run<'_>,
        frame: Frame,
    ) {
        let items = list.member("items").to_string();
        if member.is_empty() {
            let step = self.leaves(ty, &items, count, frame);
            return self.attempt(&step);
        }
        let column = self.code.variable("column");
        let layout = format!(
            "{items}, sizeof({element}), offsetof({element}, {member}), sizeof({}), {count}",
            self.storage.type_of(ty)
        );
        emit!(self.code, "void *{column};");
        emit!(self.code, "TRY(gather(&{column}, {layout}));");
        let step = self.leaves(ty, &column, count, frame);
        self.attempt(&self.way.pick(
            format!("release({column}, {step})"),
            format!("scatter({column}, {layout}, {step})"),
        ));
    }
}
