//! Finds what keeps two versions of a type from reading each other's bytes with the same meaning.

mod findings;
mod records;
mod spelling;
mod unwrapped;

use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::{String, ToString};
use core::{ptr, slice};
use std::collections::HashSet;

pub use self::findings::{Break, Comparison, Direction};
use self::spelling::{spelled, spelled_conversions, spelled_count, spelled_presence};
use super::model::{
    Body, Constant, Conversion, Count, Definition, Document, Field, List, Optional, Presence, Ty,
    Unique, joined,
};
use super::primitive::{DialectName, Primitive};
use super::tokens;
use crate::schema::Characters;
use crate::wire::framing::Frame;

/// Bounds the work on two hostile files. Real versions need about as many steps as they have fields.
const MAX_STEPS: usize = 1 << 20;
const MAX_BREAKS: usize = 1000;
/// The start of a longer path is left out.
const MAX_PATH_LEN: usize = 512;

pub(super) fn documents(old: &Document, new: &Document) -> Comparison {
    Comparer::run([old, new], [&old.root, &new.root], false)
}

/// Whether two types are compatible, and their fields and variants have the same names too.
pub(super) fn is_same(one: (&Document, &Ty), other: (&Document, &Ty)) -> bool {
    Comparer::run([one.0, other.0], [one.1, other.1], true).is_compatible()
}

/// Something of the older version, and of the newer.
type Both<T> = [T; 2];

/// Where in the bytes two types stand.
#[derive(Clone)]
struct Place {
    path: String,
    frames: Both<Frame>,
    /// Whether their values form a run.
    is_run: bool,
    /// Whether their buffer ends with them.
    is_last: bool,
    /// Whether they are inside a key, or are the entries of a map.
    unique: Option<Unique>,
}

/// Two types or definitions that have been compared, and all of their place that matters.
#[derive(PartialEq, Eq, Hash)]
struct Visit {
    /// A definition can have the address of its field's type, but not its size.
    pair: Both<(*const (), usize)>,
    frames: [Both<u8>; 2],
    flags: (bool, bool, Option<u8>),
}

impl Place {
    fn at(&self, path: String) -> Self {
        let cut = (path.len().saturating_sub(MAX_PATH_LEN)..).find(|at| path.is_char_boundary(*at));
        let path = cut
            .filter(|cut| *cut > 0)
            .map_or(path.clone(), |cut| format!("..{}", &path[cut..]));
        Self {
            path,
            frames: self.frames,
            is_run: false,
            is_last: false,
            unique: self.unique,
        }
    }
}

/// Two types, with the checks of the fields that hold them.
type Pair<'a> = (Both<&'a Ty>, Both<Option<&'a str>>, Place);

struct Comparer<'a> {
    documents: Both<&'a Document>,
    names_count: bool,
    waiting: VecDeque<Pair<'a>>,
    seen: HashSet<Visit>,
    steps: usize,
    found: Comparison,
}

impl<'a> Comparer<'a> {
    fn run(documents: Both<&'a Document>, roots: Both<&'a Ty>, names_count: bool) -> Comparison {
        let (waiting, seen, found) = Default::default();
        let mut comparer = Self {
            documents,
            names_count,
            waiting,
            seen,
            steps: 0,
            found,
        };
        let path = if let Ty::Named(name) = roots[1] {
            name
        } else {
            "root"
        }
        .into();
        // A record can be packed in a slice too.
        let is_run = (0..2).all(|side| documents[side].has_runs(roots[side]));
        let root = Place {
            path,
            frames: [Frame::Call; 2],
            is_run,
            is_last: true,
            unique: None,
        };
        if comparer.same(
            &root,
            "the dialect",
            documents.map(|document| document.dialect.name()),
        ) {
            comparer.later(roots, root.clone());
        }
        while let Some((types, checks, place)) = comparer.waiting.pop_front() {
            if comparer.steps > MAX_STEPS || comparer.found.breaks.len() >= MAX_BREAKS {
                comparer.both(&root, "the versions differ too much to compare the rest");
                break;
            }
            comparer.types(types, checks, place);
        }
        comparer.found
    }

    fn later(&mut self, types: Both<&'a Ty>, place: Place) {
        self.steps += 1;
        self.waiting.push_back((types, [None; 2], place));
    }

    fn report(&mut self, place: &Place, direction: Direction, change: impl ToString) {
        let (path, change) = (place.path.clone(), change.to_string());
        self.found.breaks.push(Break {
            path,
            direction,
            change,
        });
    }

    fn both(&mut self, place: &Place, change: impl ToString) {
        self.report(place, Direction::Both, change);
    }

    /// Reports a break unless the two are spelled alike.
    fn same(&mut self, place: &Place, what: &str, [old, new]: Both<impl AsRef<str>>) -> bool {
        let (old, new) = (old.as_ref(), new.as_ref());
        self.steps += old.len() / 64;
        if old != new {
            self.both(place, format!("{what} was {old}, is {new}").trim_start());
        }
        old == new
    }

    fn trust(&mut self, place: &Place, code: &str) {
        self.steps += code.len() / 64;
        self.found.same_code.push((place.path.clone(), code.into()));
    }

    /// Reports that some values of the version on this side do not arrive at the other.
    fn lost_from(&mut self, side: usize, place: &Place, change: impl ToString) {
        self.report(
            place,
            [Direction::OldToNew, Direction::NewToOld][side],
            change,
        );
    }

    fn types(&mut self, types: Both<&'a Ty>, checks: Both<Option<&'a str>>, mut place: Place) {
        let sides = [0, 1].map(|side| self.unwrap(side, types[side], checks[side], &place));
        place.frames = sides.each_ref().map(|side| side.frame);
        place.path = place.at(joined(&place.path, &sides[1].path)).path;
        let (place, cores) = (&place, sides.each_ref().map(|side| side.core));
        self.checks(sides.each_ref().map(|side| &side.checks[..]), place);
        if self.same(
            place,
            "the conversion",
            sides
                .each_ref()
                .map(|side| spelled_conversions(&side.conversions)),
        ) {
            for conversion in &sides[1].conversions {
                if let Conversion::Code(code) = conversion
                    && !is_standard(code)
                {
                    self.trust(place, code);
                }
            }
        }
        match (cores, cores.map(Ty::characters)) {
            (
                [Ty::Primitive(Primitive::ByHand | Primitive::Serde), _]
                | [_, Ty::Primitive(Primitive::ByHand | Primitive::Serde)],
                _,
            ) => {
                self.both(
                    place,
                    "it is packed by hand or by serde, so it cannot be compared",
                );
            }
            (_, [Some(old), Some(new)]) => self.strings([old, new], cores, place),
            ([Ty::Primitive(old), Ty::Primitive(new)], _) if old == new => {
                if old.has_id() {
                    self.frames(place.frames, place);
                }
            }
            ([Ty::Named(old), Ty::Named(new)], _) => self.definitions(
                [
                    self.documents[0].definition(old),
                    self.documents[1].definition(new),
                ],
                place,
            ),
            _ if !self.is_new(cores, [place.frames; 2], place) => {}
            ([Ty::List(old), Ty::List(new)], _) => self.lists([old, new], place),
            ([Ty::Option(old), Ty::Option(new)], _) => self.options([old, new], place),
            ([Ty::Nested(old), Ty::Nested(new)], _) if old.envelope == new.envelope => {
                self.frames(place.frames, place);
                self.later(
                    [&old.of, &new.of],
                    Place {
                        frames: [Frame::Call; 2],
                        is_run: false,
                        is_last: true,
                        ..place.clone()
                    },
                );
            }
            _ => match [0, 1].map(|side| self.message(side, cores[side])) {
                [Some(old), Some(new)] => self.fields([old, new], false, place),
                _ => self.unlike(cores, place),
            },
        }
    }

    /// Whether these two have not been compared with these framings yet. It ends the walk through a
    /// recursive type.
    fn is_new<T>(&mut self, pair: Both<&T>, frames: [Both<Frame>; 2], place: &Place) -> bool {
        self.seen.insert(Visit {
            pair: pair.map(|part| (ptr::from_ref(part).cast(), size_of::<T>())),
            frames: frames.map(|frames| frames.map(|frame| frame as u8)),
            flags: (
                place.is_run,
                place.is_last,
                place.unique.map(|unique| unique as u8),
            ),
        })
    }

    /// The fields of a tuple, or of a struct that has a tuple's bytes.
    fn message(&self, side: usize, ty: &'a Ty) -> Option<&'a [Field]> {
        match ty {
            Ty::Tuple(fields) => Some(fields),
            Ty::Named(name) => match self.documents[side].definition(name) {
                Definition {
                    id: None,
                    extensible: false,
                    body: Body::Struct(fields),
                    ..
                } => Some(fields),
                _ => None,
            },
            _ => None,
        }
    }

    fn unlike(&mut self, types: Both<&Ty>, place: &Place) {
        let [old, new] = types.map(spelled);
        self.both(place, format!("was {old}, is {new}"));
    }

    fn checks(&mut self, checks: Both<&[&str]>, place: &Place) {
        for (side, what) in [(0, "gone"), (1, "new")] {
            for check in checks[side] {
                self.steps += check.len() / 64;
                let is_same =
                    |other: &&str| other == check || tokens::split(other) == tokens::split(check);
                match checks[1 - side].iter().any(is_same) {
                    false => {
                        self.lost_from(1 - side, place, format!("the check `{check}` is {what}"))
                    }
                    true if side == 1 => self.trust(place, check),
                    true => {}
                }
            }
        }
    }

    fn frames(&mut self, frames: Both<Frame>, place: &Place) {
        let name = |frame| match (frame, self.documents[0].dialect) {
            (Frame::Call, _) => "call",
            (Frame::Tagged, DialectName::Opal) => "tagged",
            _ => "bare",
        };
        let names = frames.map(name);
        self.same(place, "the framing", names);
    }

    fn strings(&mut self, characters: Both<Characters>, types: Both<&Ty>, place: &Place) {
        self.frames(place.frames, place);
        let fits = |from: Characters, to: Characters| {
            from.max_len <= to.max_len
                && from.may_be_null <= to.may_be_null
                && from.is_utf8 >= to.is_utf8
        };
        let [old, new] = characters;
        let direction = match (fits(old, new), fits(new, old)) {
            (true, true) => return,
            (true, false) => Direction::NewToOld,
            (false, true) => Direction::OldToNew,
            (false, false) => Direction::Both,
        };
        let [old, new] = types.map(spelled);
        self.report(place, direction, format!("was {old}, is {new}"));
    }

    fn lists(&mut self, lists: Both<&'a List>, place: &Place) {
        let mut elements = place.at(format!("{}[]", place.path));
        match lists.map(|list| &list.count) {
            [Count::Type(old), Count::Type(new)] => {
                self.later([old, new], place.at(format!("{}.(count)", place.path)))
            }
            // The record that has them compares these.
            [old, new] if old.is_announced() && new.is_announced() => {}
            [Count::Call, Count::Call] => elements.frames = [Frame::Call; 2],
            counts => _ = self.same(place, "the count", counts.map(spelled_count)),
        }
        let is_run = [0, 1].map(|side| {
            let List {
                of, each, count, ..
            } = lists[side];
            !each && *count != Count::Rest && self.documents[side].has_runs(of)
        });
        self.same(
            place,
            "the layout",
            is_run.map(|is_run| {
                if is_run {
                    "one run"
                } else {
                    "element by element"
                }
            }),
        );
        elements.is_run = is_run == [true; 2];
        elements.unique = place.unique.map(|_| Unique::Elements).or(lists[1].unique);
        for side in [0, 1] {
            if lists[1 - side].unique.is_some() && lists[1 - side].unique != lists[side].unique {
                self.lost_from(side, place, "only one version lets its keys repeat");
            }
        }
        self.later(lists.map(|list| &list.of), elements);
    }

    fn options(&mut self, options: Both<&'a Optional>, place: &Place) {
        match options.map(|option| &option.by) {
            [Presence::Flag(old), Presence::Flag(new)] => {
                self.later([old, new], place.at(format!("{}.(flag)", place.path)))
            }
            [Presence::None(old), Presence::None(new)] => {
                self.constants("`none`", [old, new], place)
            }
            rules => _ = self.same(place, "the option's rule", rules.map(spelled_presence)),
        }
        self.later(
            options.map(|option| &option.of),
            Place {
                is_run: false,
                ..place.clone()
            },
        );
    }

    fn constants(&mut self, what: &str, constants: Both<&Constant>, place: &Place) {
        match constants {
            [Constant::Value(old), Constant::Value(new)] => {
                _ = self.same(
                    place,
                    what,
                    [old, new].map(|json| tokens::printable(&json.to_string())),
                )
            }
            _ => self.both(
                place,
                format!("the value of {what} is not known, so it cannot be compared"),
            ),
        }
    }

    fn definitions(&mut self, definitions: Both<&'a Definition>, place: &Place) {
        let ids =
            definitions.map(|definition| definition.id.map_or("none".into(), |id| id.to_string()));
        let is_extensible =
            definitions.map(|definition| if definition.extensible { "on" } else { "off" });
        if !self.same(place, "the type id", ids) || !self.same(place, "`extensible`", is_extensible)
        {
            return;
        }
        let [old, new] = definitions;
        if old.id.is_some() {
            self.frames(place.frames, place);
        }
        let frames = [0, 1].map(|side| definitions[side].frames(place.frames[side]));
        let (own, frames) = (frames.map(|(own, _)| own), frames.map(|(_, fields)| fields));
        if !self.is_new(definitions, [own, frames], place) {
            return;
        }
        if old.extensible {
            self.frames(own, place);
        }
        let by_column = definitions.map(|definition| {
            place.is_run && matches!(definition.body, Body::Newtype(_) | Body::Columns(_))
        });
        let inside = Place {
            frames,
            is_run: by_column[0],
            is_last: place.is_last && !place.is_run,
            ..place.clone()
        };
        let fields_of = |body: &'a Body| match body {
            Body::Newtype(only) => Some(slice::from_ref(only)),
            Body::Struct(fields) | Body::Columns(fields) => Some(&fields[..]),
            _ => None,
        };
        match (
            [&old.body, &new.body],
            [fields_of(&old.body), fields_of(&new.body)],
        ) {
            ([Body::Enum(was), Body::Enum(is)], _) => {
                let discriminant = Place {
                    frames: own,
                    ..place.at(format!("{}.(discriminant)", place.path))
                };
                self.later([&was.discriminant, &is.discriminant], discriminant);
                self.variants([was, is], old.extensible, &inside);
            }
            ([Body::Special, Body::Special], _) if old.name == new.name => {}
            (_, [Some(was), Some(is)]) => {
                if self.same(
                    place,
                    "a run",
                    by_column.map(|by_column| if by_column { "by column" } else { "by row" }),
                ) {
                    self.fields([was, is], old.extensible, &inside);
                }
            }
            _ => self.both(
                place,
                format!("{} and {} are different kinds of type", old.name, new.name),
            ),
        }
    }
}

/// Whether the library itself converts this type.
fn is_standard(code: &str) -> bool {
    let names = [
        "char",
        "u128",
        "i128",
        "Duration",
        "SystemTime",
        "Ipv4Addr",
        "Ipv6Addr",
        "SocketAddrV4",
        "SocketAddrV6",
    ];
    names.contains(&code) || code.starts_with("NonZero<")
}
