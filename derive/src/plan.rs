//! The wire layout of a field, worked out from its rules. Packing, unpacking and the schema are all
//! generated from this one plan, so they cannot disagree.
//!
//! A field has these layers, from the outside in: a condition, an option, an envelope (`nested`), a
//! list, a conversion and a value. Each layer but the last may be absent.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident, Member, Type, parse_quote};

use crate::conversion::{self, Conversion, Converted};
use crate::model::{
    Body, Container, Convert, Count, Field, Fields, Frame, Presence, Select, value,
};
use crate::reach::Reach;
use crate::tokens;

/// The number of the rule that reads back a whole value, for the type's own `check`.
pub(crate) const WHOLE: usize = 0;

#[derive(Clone)]
pub(crate) struct Plan<'a> {
    pub(crate) field: &'a Field,
    /// The field's index among those that are sent.
    pub(crate) index: usize,
    pub(crate) name: String,
    /// `None` inherits the framing of the record itself.
    pub(crate) frame: Option<Frame>,
    pub(crate) condition: Option<Formula<'a>>,
    pub(crate) check: Option<&'a Expr>,
    /// The number of the rule that reads the field back, if it has a `check`, a `none` or a `try_from`.
    pub(crate) recheck: Option<usize>,
    pub(crate) option: Option<Optional>,
    pub(crate) list: Option<List<'a>>,
    pub(crate) conversion: Option<Conversion>,
    /// The field's type, inside its option.
    pub(crate) held: TokenStream,
    /// The type that is packed: `held`, or what it is converted to.
    pub(crate) wire: TokenStream,
    /// The wire type for the schema: that of one element if the field is a list.
    pub(crate) item: TokenStream,
    /// If it is converted, the types that have to be packable for `wire` to be.
    pub(crate) parts: Vec<TokenStream>,
}

/// An expression of earlier fields: a condition or a count.
#[derive(Clone)]
pub(crate) struct Formula<'a> {
    pub(crate) expression: &'a Expr,
    /// The formula's number among the type's rules that read fields back.
    pub(crate) number: usize,
    /// The earlier fields that it names.
    pub(crate) operands: Vec<(Ident, usize)>,
}

#[derive(Clone)]
#[allow(
    clippy::large_enum_variant,
    reason = "there is at most one for each field"
)]
pub(crate) enum Optional {
    Marked(Presence),
    /// Present exactly when the field's condition holds.
    Conditional,
}

#[derive(Clone)]
pub(crate) struct List<'a> {
    pub(crate) count: ListCount<'a>,
    pub(crate) spacing: TokenStream,
}

#[derive(Clone)]
pub(crate) enum ListCount<'a> {
    Own(TokenStream),
    From(usize),
    Computed(Formula<'a>),
    Call,
    Rest,
}

/// The plans of the struct's fields, or of each variant that is neither skipped nor `unknown`.
pub(crate) fn records(container: &Container) -> Vec<Vec<Plan<'_>>> {
    let frame = if container.rules.extensible.is_some() {
        Some(Frame::Call)
    } else {
        value(&container.rules.framing).copied()
    };
    let mut rules = WHOLE + 1..;
    let mut record = |fields| -> Vec<_> {
        let sent = Fields::sent(fields).enumerate();
        sent.map(|(index, field)| Plan::new(container, fields, field, index, frame, &mut rules))
            .collect()
    };
    container.records().into_iter().map(&mut record).collect()
}

/// The plan of the only field, if the type is a newtype that can forward every method to that
/// field.
pub(crate) fn newtype<'p, 'a>(
    container: &Container,
    records: &'p [Vec<Plan<'a>>],
) -> Option<&'p Plan<'a>> {
    let (Body::Struct(fields), [record]) = (&container.body, records) else {
        return None;
    };
    let [only] = &record[..] else { return None };
    let rules = &container.rules;
    let is_newtype =
        !fields.named && fields.list.len() == 1 && only.is_one_value() && only.option.is_none();
    // Without an id, the newtype takes its field's layout, so it cannot give the field another
    // framing.
    let forwards = rules.id.is_some() || only.frame.is_none();
    let is_plain =
        rules.extensible.is_none() && rules.columns.is_none() && only.field.rules.with.is_none();
    let is_simple = only
        .conversion
        .iter()
        .all(|conversion| conversion.is_simple);
    (is_newtype && forwards && is_plain && is_simple).then_some(only)
}

impl<'a> Plan<'a> {
    fn new(
        container: &Container,
        fields: &'a Fields,
        field: &'a Field,
        index: usize,
        frame: Option<Frame>,
        numbers: &mut impl Iterator<Item = usize>,
    ) -> Self {
        let rules = &field.rules;
        let index_of = |name: &Ident| fields.sent().position(|other| other.is_named(name));
        let mut formula = |expression: &'a Expr| Formula {
            expression,
            number: numbers.next().unwrap_or_default(),
            operands: tokens::lone_names(expression)
                .into_iter()
                .filter_map(|name| Some((name.clone(), index_of(&name)?)))
                .collect(),
        };
        let condition = value(&rules.when).map(&mut formula);

        let has_list_rule = rules.count.is_some() || rules.each.is_some() || rules.select.is_some();
        let convert = value(&rules.convert);
        let in_option = tokens::argument_of(&field.ty, "Option");
        let mut option = match value(&rules.presence) {
            Some(presence) => Some(Optional::Marked(presence.clone())),
            None if in_option.is_none() => None,
            None if matches!(convert, Some(Convert::Nullable)) && !has_list_rule => None,
            None if condition.is_some() => Some(Optional::Conditional),
            None => (has_list_rule || rules.nested.is_some())
                .then(|| Optional::Marked(Presence::Flag(parse_quote!(i8)))),
        };
        let held = in_option.filter(|_| option.is_some()).unwrap_or(&field.ty);

        let in_vector = tokens::argument_of(held, "Vec");
        let is_reserved = matches!(option, Some(Optional::Marked(Presence::Reserved(_))));
        let is_whole = rules.with.is_some() || matches!(convert, Some(Convert::Serde));
        let is_list = has_list_rule
            || in_vector.is_some() && !is_reserved && !is_whole && condition.is_some();
        let list = is_list.then(|| List {
            count: match value(&rules.count) {
                Some(Count::Own(ty)) => ListCount::Own(ty.to_token_stream()),
                Some(Count::From(name)) => ListCount::From(index_of(name).unwrap_or_default()),
                Some(Count::Computed(expression)) => ListCount::Computed(formula(expression)),
                Some(Count::Call) => ListCount::Call,
                Some(Count::Rest) => ListCount::Rest,
                None if in_vector.is_some() => ListCount::Own(quote!(i32)),
                None => ListCount::Own(sequence(held, "Count")),
            },
            spacing: match value(&rules.count) {
                Some(Count::Call) => quote!(__p::Together),
                count if rules.each.is_some() || matches!(count, Some(Count::Rest)) => {
                    quote!(__p::Each)
                }
                _ if in_vector.is_some() => quote!(__p::Together),
                _ => sequence(held, "Spacing"),
            },
        });

        let element = match (is_list, in_vector) {
            (false, _) => held.to_token_stream(),
            (true, Some(element)) => element.to_token_stream(),
            (true, None) => sequence(held, "Item"),
        };
        let (conversion, wire, item, parts) =
            match conversion::of(container, field, held, is_list.then_some(&element)) {
                Some(Converted {
                    conversion,
                    wire,
                    item,
                    parts,
                }) => (Some(conversion), wire, item, parts),
                None if rules.unknown.is_some() => {
                    let kept = quote!(__dss::UnknownFields);
                    (None, kept.clone(), kept, Vec::new())
                }
                None => {
                    let bounded = value(&rules.max_len).map(|max| quote!(__p::Bounded<{ #max }>));
                    (
                        None,
                        held.to_token_stream(),
                        bounded.unwrap_or(element),
                        Vec::new(),
                    )
                }
            };
        if let Some(Optional::Marked(Presence::Reserved(none))) = &mut option
            && matches!(convert, Some(Convert::Exact))
            && conversion.as_ref().is_some_and(|it| it.is_simple)
        {
            *none = parse_quote!(__p::ReservedBits::<#wire>::bits(#none));
        }
        let may_refuse = matches!(
            convert,
            Some(Convert::Via {
                is_fallible: true,
                ..
            })
        );
        let (name, frame) = (
            fields.name_of(field),
            value(&rules.framing).copied().or(frame),
        );
        Self {
            field,
            index,
            name,
            frame,
            condition,
            check: value(&rules.check),
            recheck: (rules.check.is_some() || is_reserved || may_refuse)
                .then(|| numbers.next().unwrap_or_default()),
            option,
            list,
            conversion,
            held: held.to_token_stream(),
            wire,
            item,
            parts,
        }
    }

    /// The variable that holds the field in generated code.
    pub(crate) fn binding(&self) -> Ident {
        binding(self.index)
    }

    /// The field's name or number in the view. A view has no skipped fields, so numbers may differ
    /// there.
    pub(crate) fn member_in_view(&self) -> Member {
        match &self.field.member {
            Member::Unnamed(_) => self.index.into(),
            named => named.clone(),
        }
    }

    /// Where an error about the field's type should point.
    pub(crate) fn span(&self) -> Span {
        Span::call_site().located_at(self.field.ty.span())
    }

    pub(crate) fn envelope(&self) -> Option<&'a Type> {
        value(&self.field.rules.nested)
    }

    pub(crate) fn select(&self) -> Option<&'a Select> {
        value(&self.field.rules.select)
    }

    /// Whether the field is always exactly one value of type `wire`.
    pub(crate) fn is_one_value(&self) -> bool {
        let always = matches!(
            self.option,
            None | Some(Optional::Marked(Presence::Reserved(_)))
        );
        always
            && self.condition.is_none()
            && self.list.is_none()
            && self.envelope().is_none()
            && self.field.rules.default.is_none()
    }

    /// Whether the field is one value with no rule but its framing.
    pub(crate) fn is_plain(&self) -> bool {
        self.field.rule_besides(&["framing"]).is_none()
    }

    pub(crate) fn is_reserved(&self) -> bool {
        matches!(self.option, Some(Optional::Marked(Presence::Reserved(_))))
    }

    /// Whether `none` is a value of the field's own type although the field is converted. That is so
    /// if the user has named no other type.
    pub(crate) fn reserves_own_value(&self) -> bool {
        match (value(&self.field.rules.convert), &self.conversion) {
            (Some(Convert::Exact), Some(conversion)) => !conversion.is_simple,
            (rule, _) => matches!(rule, Some(Convert::Owned)),
        }
    }

    /// Whether the field is read back only for its `try_from`. That is needed only if packing the
    /// wire type loses data.
    pub(crate) fn rechecks_only_its_wire_type(&self) -> bool {
        self.recheck.is_some() && self.check.is_none() && !self.is_reserved()
    }

    /// The field's condition and its computed count.
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula<'a>> {
        self.condition.iter().chain(self.computed_count())
    }

    pub(crate) fn computed_count(&self) -> Option<&Formula<'a>> {
        match &self.list.as_ref()?.count {
            ListCount::Computed(formula) => Some(formula),
            _ => None,
        }
    }

    /// The earlier fields that the condition and the computed count name.
    pub(crate) fn operands(&self) -> impl Iterator<Item = usize> {
        self.formulas().flat_map(Formula::indices)
    }

    /// The earlier fields that reading this one depends on.
    pub(crate) fn dependencies(&self) -> impl Iterator<Item = usize> {
        self.operands().chain(match self.list {
            Some(List {
                count: ListCount::From(index),
                ..
            }) => Some(index),
            _ => None,
        })
    }

    /// Whether a view holds the field's own type, because the user's code works on that.
    pub(crate) fn keeps_type_in_view(&self) -> bool {
        let has_default = matches!(value(&self.field.rules.default), Some(Some(_)));
        let is_nullable = matches!(value(&self.field.rules.convert), Some(Convert::Nullable))
            && self.list.is_none()
            && !conversion::holds_static_cow(&self.field.ty)
            && conversion::reach(self.field, &self.field.ty).is_leaf();
        self.conversion.is_some() && !is_nullable && self.exact_container().is_none()
            || self.field.rules.check.is_some() && self.field.rules.view_check.is_none()
            || self.is_reserved()
            || has_default
            || self.field.rules.unknown.is_some()
            || self.field.rules.length_of.is_some()
    }

    /// Where the floats are, if the field is `exact` and has parts that a view can borrow.
    pub(crate) fn exact_container(&self) -> Option<&Reach> {
        self.conversion.as_ref()?.borrowed.as_ref()
    }

    /// The same plan for other types.
    pub(crate) fn retyped(&self, change: impl Fn(&TokenStream) -> TokenStream) -> Self {
        Self {
            held: change(&self.held),
            wire: change(&self.wire),
            item: change(&self.item),
            parts: self.parts.iter().map(change).collect(),
            ..self.clone()
        }
    }
}

impl Formula<'_> {
    pub(crate) fn indices(&self) -> impl Iterator<Item = usize> {
        self.operands.iter().map(|(_, index)| *index)
    }
}

impl List<'_> {
    pub(crate) fn retype(&mut self, change: impl Fn(&TokenStream) -> TokenStream) {
        self.spacing = change(&self.spacing);
        if let ListCount::Own(count) = &mut self.count {
            *count = change(count);
        }
    }
}

/// The plans of the fields that the Rust type has, which excludes the counts of `count_before`.
pub(crate) fn members<'p, 'a>(plans: &'p [Plan<'a>]) -> impl Iterator<Item = &'p Plan<'a>> + Clone {
    plans
        .iter()
        .filter(|plan| plan.field.rules.length_of.is_none())
}

pub(crate) fn binding(index: usize) -> Ident {
    format_ident!("__field{index}")
}

fn sequence(list: &Type, part: &str) -> TokenStream {
    let span = Span::call_site().located_at(list.span());
    let part = Ident::new(part, span);
    quote_spanned!(span=> <#list as __p::Sequence>::#part)
}
