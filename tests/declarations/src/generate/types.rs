//! Chooses the types of fields.

use std::rc::Rc;

use super::{Generator, Needs};
use crate::grammar::Choose;
use crate::grammar::declaration::Dialect;
use crate::grammar::leaf::Leaf;
use crate::grammar::ty::Type;

/// A field holds at most this many types in all, which keeps values small enough to read.
const MAX_SIZE: usize = 16;

impl Needs {
    fn admit(self, ty: &Type) -> bool {
        let serves = |ty: &&Type| match (ty, self.dialect) {
            (Type::Declared(it), Some(dialect)) => it.serves(dialect),
            (Type::Declared(it), None) => it.serves(Dialect::Opal) && it.serves(Dialect::Pmix),
            _ => true,
        };
        let all = ty.descendants();
        all.len() <= MAX_SIZE && all.iter().all(serves) && (!self.view || ty.has_view())
    }
}

impl Generator {
    pub(super) fn ty(&mut self, needs: Needs) -> Type {
        self.type_that(needs, |_| true)
    }

    pub(super) fn type_that(&mut self, needs: Needs, suits: impl Fn(&Type) -> bool) -> Type {
        loop {
            let candidate = match self.rng.below(100) {
                0..45 if self.rng.percent(15) => Some(Type::Leaf(Leaf::standard(&mut self.rng))),
                0..45 => Some(Type::Leaf(Leaf::any(&mut self.rng))),
                45..75 => self.recent_declaration(),
                75..87 => self.rng.pick_if_any(&self.containers).cloned(),
                _ => Some(self.new_container(needs)),
            };
            if let Some(ty) = candidate.filter(|ty| needs.admit(ty) && suits(ty)) {
                return ty;
            }
        }
    }

    /// A set or a map. These are by far the dearest to compile, so most are used many times.
    pub(super) fn keyed(&mut self, needs: Needs) -> Type {
        let known = self.containers.iter();
        let known = known.filter(|ty| ty.is_keyed() && needs.admit(ty));
        match self.rng.pick_if_any(known) {
            Some(ty) if self.rng.percent(60) => ty.clone(),
            _ => self.new_keyed(needs),
        }
    }

    /// A container of the declaration that is being made.
    pub(super) fn holding_itself(&mut self) -> Type {
        let own = Rc::new(Type::Own(self.recursive.clone().unwrap_or_default()));
        match self.rng.below(6) {
            0 | 1 => Type::Vec(own),
            2 => Type::Option(Type::Pointer("Box", own).into()),
            3 => {
                let key = Type::Leaf(self.rng.pick(&[Leaf::String, Leaf::Counted]));
                Type::Map("BTreeMap", Type::Tuple(vec![key, Type::clone(&own)]).into())
            }
            _ => Type::Set("BTreeSet", own),
        }
    }

    fn recent_declaration(&mut self) -> Option<Type> {
        let recent = self.declared.iter().rev().take(12).cloned();
        self.rng.pick_if_any(recent).map(Type::Declared)
    }

    fn new_container(&mut self, needs: Needs) -> Type {
        if self.rng.percent(12) {
            return self.new_keyed(needs);
        }
        let inner = self.ty(needs);
        let container = match self.rng.below(10) {
            0..3 if self.rng.percent(30) => {
                Type::Queue(self.rng.pick(&["VecDeque", "LinkedList"]), inner.into())
            }
            0..3 => Type::Vec(inner.into()),
            3..5 => Type::Option(inner.into()),
            5 => Type::Array(inner.into(), self.rng.below(4)),
            6 => Type::Tuple(vec![inner, self.ty(needs)]),
            7 => Type::Tuple(vec![self.ty(needs), inner, self.ty(needs)]),
            8 => Type::Pointer("Box", inner.into()),
            _ if self.rng.percent(50) => Type::Pointer("Rc", inner.into()),
            _ => Type::Pointer("Arc", inner.into()),
        };
        self.containers.push(container.clone());
        container
    }

    fn new_keyed(&mut self, needs: Needs) -> Type {
        // Only a declared key can lose something on the wire.
        let declared = self.declared.iter().cloned().map(Type::Declared);
        let declared = declared.filter(|ty| ty.can_be_key() && needs.admit(ty));
        let key = match self.rng.pick_if_any(declared) {
            Some(key) if self.rng.percent(60) => key,
            _ => self.type_that(needs, Type::can_be_key),
        };
        let keyed = if self.rng.bool() {
            Type::Set(self.rng.pick(&["BTreeSet", "HashSet"]), key.into())
        } else {
            let entry = Rc::new(Type::Tuple(vec![key, self.ty(needs)]));
            Type::Map(self.rng.pick(&["BTreeMap", "HashMap"]), entry)
        };
        self.containers.push(keyed.clone());
        keyed
    }
}
