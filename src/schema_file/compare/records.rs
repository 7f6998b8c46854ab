//! Compares the variants of two enums, and the fields of two records with their rules.

use alloc::format;

use super::spelling::spelled_id;
use super::{Both, Comparer, MAX_STEPS, Place};
use crate::schema::term::Term;
use crate::schema_file::model::{
    Choice, Count, Document, Field, Id, Presence, Ty, Unique, Variant, joined,
};
use crate::schema_file::primitive::Primitive;
use crate::schema_file::{formula, tokens};

impl<'a> Comparer<'a> {
    pub(super) fn variants(
        &mut self,
        choices: Both<&'a Choice>,
        is_extensible: bool,
        place: &Place,
    ) {
        self.steps += choices[0].variants.len() * choices[1].variants.len() / 64;
        let with_id = |side: usize, id: &Id| {
            choices[side]
                .variants
                .iter()
                .find(|variant| variant.id == *id)
        };
        for (side, what) in [(0, "gone"), (1, "new")] {
            let other = choices[1 - side];
            if choices[side].unknown.is_some() && other.unknown.is_none() {
                self.lost_from(side, place, format!("the `unknown` variant is {what}"));
            }
            for variant in &choices[side].variants {
                let here = Place {
                    is_last: place.is_last,
                    ..place.at(joined(&place.path, &variant.name))
                };
                let namesake = other
                    .variants
                    .iter()
                    .find(|other| other.name == variant.name);
                match (namesake, with_id(1 - side, &variant.id)) {
                    (Some(old), _) if old.id != variant.id => {
                        if side == 1 {
                            self.same(&here, "its id", [&old.id, &variant.id].map(spelled_id));
                        }
                    }
                    (None, _) if self.names_count => self.both(&here, "it has another name"),
                    (_, Some(old)) if side == 1 => self.fields([&old.fields, &variant.fields], is_extensible, &here),
                    (_, Some(_)) => {}
                    (_, None) if other.unknown.is_some() => {}
                    (_, None) if with_id(1 - side, &Id::Other).is_some_and(|other| takes(other, variant, place)) => {}
                    (_, None) => self.lost_from(side, &here, format!("the variant is {what}, and the other version has no `unknown` variant that can hold it")),
                }
            }
        }
    }

    pub(super) fn fields(&mut self, all: Both<&'a [Field]>, is_extensible: bool, place: &Place) {
        let keeps_unknown = all.map(|fields| fields.last().is_some_and(Field::is_unknown));
        let all = all.map(|fields| {
            fields
                .split_last()
                .filter(|(last, _)| last.is_unknown())
                .map_or(fields, |(_, known)| known)
        });
        let common = all[0].len().min(all[1].len());
        self.steps += common * common / 64;
        for (side, what) in [(0, "gone"), (1, "new")] {
            for field in &all[side][common..] {
                let here = place.at(joined(&place.path, &field.name));
                match field.default {
                    _ if !is_extensible => self.both(
                        &here,
                        format!("the field is {what}, and the type is not extensible"),
                    ),
                    None => self.lost_from(
                        1 - side,
                        &here,
                        format!("the field is {what}, and has no default"),
                    ),
                    Some(_) if place.unique.is_some() && !keeps_unknown[1 - side] => {
                        let change = format!(
                            "the field is {what}, and two keys that differ only in it would be read as one"
                        );
                        self.lost_from(side, &here, change);
                    }
                    Some(_) => {}
                }
            }
        }
        for (index, new) in all[1].iter().enumerate() {
            let here = place.at(joined(&place.path, &new.name));
            let is_chosen = new.name.starts_with(|first: char| !first.is_ascii_digit());
            match all[0].iter().position(|old| old.name == new.name) {
                Some(was) if was != index && is_chosen => self.both(
                    &here,
                    format!("was field {}, is field {}", was + 1, index + 1),
                ),
                None if self.names_count => self.both(&here, "it has another name"),
                _ if index < common => {
                    let is_last = !is_extensible && place.is_last && index + 1 == common;
                    let is_key = place.unique == Some(Unique::Elements)
                        || place.unique.is_some() && index == 0;
                    self.field(
                        all.map(|fields| &fields[..=index]),
                        Place {
                            is_last,
                            is_run: place.is_run,
                            unique: is_key.then_some(Unique::Elements),
                            ..here
                        },
                    );
                }
                _ => {}
            }
        }
    }

    /// Compares the last of these fields. The others are those that its rules can name.
    fn field(&mut self, so_far: Both<&'a [Field]>, mut place: Place) {
        let index = so_far[0].len() - 1;
        let (fields, earlier) = (
            so_far.map(|fields| &fields[index]),
            so_far.map(|fields| &fields[..index]),
        );
        place.frames = [0, 1].map(|side| fields[side].frame(place.frames[side]));
        self.formulas(
            "the condition",
            fields.map(|field| field.when.as_deref()),
            earlier,
            formula::condition,
            &place,
        );
        let counts = fields.map(|field| match &field.list()?.count {
            Count::Field(text) | Count::Computed(text) => Some(&**text),
            _ => None,
        });
        if let [Some(_), Some(_)] = counts {
            self.formulas("the count", counts, earlier, formula::count, &place);
        }
        match fields.map(|field| field.default.as_ref()) {
            [Some(old), Some(new)] => self.constants("the default", [old, new], &place),
            [Some(_), None] => self.lost_from(
                0,
                &place,
                "its default is gone, so records that lack it are refused",
            ),
            // Such a field can end the record early, once it has a default.
            [None, Some(_)] if !so_far[1].iter().all(|field| self.is_always_there(field)) => {
                self.lost_from(1, &place, "its default is new, so a record may lack it");
            }
            _ => {}
        }
        if place.is_run {
            let is_run = [0, 1].map(|side| self.documents[side].has_runs(&fields[side].ty));
            self.same(
                &place,
                "the column",
                is_run.map(|is_run| {
                    if is_run {
                        "one run"
                    } else {
                        "element by element"
                    }
                }),
            );
            place.is_run = is_run == [true; 2];
        }
        self.steps += 1;
        self.waiting.push_back((
            fields.map(|field| &field.ty),
            fields.map(|field| field.check.as_deref()),
            place,
        ));
    }

    /// Whether the newer version's field surely has bytes, and leaves room for more.
    fn is_always_there(&self, field: &Field) -> bool {
        let document = self.documents[1];
        let is_leaf = |ty| {
            !matches!(document.innermost(ty), Ty::Named(_))
                && document.has_runs(document.innermost(ty))
        };
        field.when.is_none()
            && match document.core(&field.ty) {
                Ty::List(list) => matches!(list.count, Count::Type(_)) && is_leaf(&list.of),
                Ty::Option(optional) => {
                    matches!(optional.by, Presence::Flag(_) | Presence::None(_))
                        && is_leaf(&optional.of)
                }
                Ty::Nested(_) => true,
                other => is_leaf(other),
            }
    }

    fn formulas(
        &mut self,
        what: &str,
        texts: Both<Option<&str>>,
        earlier: Both<&[Field]>,
        parse: fn(&str, &[Field], &Document) -> Option<Term>,
        place: &Place,
    ) {
        let spellings = texts.map(|text| text.map_or("none".into(), |text| format!("`{text}`")));
        let [Some(old), Some(new)] = texts else {
            self.same(place, what, spellings);
            return;
        };
        self.steps += (old.len() + new.len()) * earlier[0].len().div_ceil(64);
        if self.steps > MAX_STEPS {
            return self.both(place, "the versions are too large to compare");
        }
        let terms = [0, 1].map(|side| parse([old, new][side], earlier[side], self.documents[side]));
        let words = [0, 1].map(|side| {
            tokens::words([old, new][side], |name| {
                earlier[side].iter().position(|field| field.name == name)
            })
        });
        match terms {
            [Some(was), Some(is)] if was == is => {}
            [Some(_), Some(_)] if words[0] == words[1] => {}
            _ if words[0] == words[1] => self.trust(place, new),
            _ => self.both(
                place,
                format!("{what} was {}, is {}", spellings[0], spellings[1]),
            ),
        }
    }
}

/// Whether a variant that takes any discriminant also takes all the fields of `variant`.
fn takes(other: &Variant, variant: &Variant, place: &Place) -> bool {
    match &other.fields[..] {
        [_] => variant.fields.is_empty(),
        [_, rest] => {
            place.is_last
                && *rest
                    == Field {
                        framing: rest.framing,
                        ..Field::plain(rest.name.clone(), Ty::Primitive(Primitive::Tail))
                    }
        }
        _ => false,
    }
}
