//! The methods of a newtype, which forward to its field's.
//!
//! With an id, the newtype's header is followed by the field's. Without one, it has the same bytes
//! as its field.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::{Context, framing};
use super::{read, read_back, write};
use crate::conversion::Conversion;
use crate::model::{Convert, value};
use crate::plan::Plan;
use crate::tokens;

/// Binds what is sent for `self`, after the field's check and conversion.
fn prepare(cx: &Context, plan: &Plan) -> TokenStream {
    let (binding, check) = (plan.binding(), write::field_check(plan));
    let loss = write::mask_loss(plan, quote!(::core::slice::from_ref(#binding)));
    let to_wire = plan.conversion.iter().map(|conversion| &conversion.to_wire);
    let field = field_of(cx, quote!(self));
    quote!(let #binding = #field; #check #loss #(let #binding = &#to_wire(#binding)?;)*)
}

fn field_of(cx: &Context, reference: TokenStream) -> TokenStream {
    if cx.container.is_converted {
        reference
    } else if cx.container.is_packed {
        quote!(&{ #reference.0 })
    } else {
        quote!(&#reference.0)
    }
}

pub(super) fn rechecks_only_its_wire_type(cx: &Context, plan: &Plan) -> bool {
    plan.rechecks_only_its_wire_type() && cx.container.rules.check.is_none()
}

/// Whether the wire type could be laid out by column. Numbers and strings are not.
fn may_go_by_column(plan: &Plan) -> bool {
    matches!(
        value(&plan.field.rules.convert),
        None | Some(Convert::Via { .. })
    )
}

/// The function that a method forwards to. With an id, that is the library's `with_header`, which
/// also writes the field's header. Otherwise it is the method `without` of the field's type.
fn forward(
    cx: &Context,
    plan: &Plan,
    with_header: TokenStream,
    without: TokenStream,
) -> TokenStream {
    let (wire, dialect, the_trait) = (&plan.wire, &cx.dialect, cx.the_trait());
    match cx.container.rules.id {
        Some(_) => quote!(__p::#with_header::<#wire, #dialect, _, _>),
        None => quote!(<#wire as #the_trait>::#without),
    }
}

/// The arguments of a forwarded function that takes a value.
fn value_arguments(cx: &Context, plan: &Plan) -> TokenStream {
    let (binding, framing) = (plan.binding(), framing(plan.frame));
    match cx.container.rules.id {
        Some(_) => quote!(__out, #binding, #framing),
        None => quote!(#binding, __out, #framing),
    }
}

/// The body of `pack_into`.
pub(super) fn pack_one(cx: &Context, plan: &Plan) -> TokenStream {
    let (prepare, arguments) = (prepare(cx, plan), value_arguments(cx, plan));
    let pack = forward(cx, plan, quote!(pack_value), quote!(pack_into));
    let loss = watched_loss(cx, plan);
    quote!({ #loss #prepare #pack(#arguments) })
}

/// Notes the loss in the field's conversion, if that is a reason to read the value back.
fn watched_loss(cx: &Context, plan: &Plan) -> Option<TokenStream> {
    write::opaque_loss(plan).filter(|_| !rechecks_only_its_wire_type(cx, plan))
}

pub(super) fn pack_runs(cx: &Context, records: &[Vec<Plan>], plan: &Plan) -> TokenStream {
    let (generics, framing) = (cx.method_generics(), framing(plan.frame));
    let (loss, prepare) = (watched_loss(cx, plan), prepare(cx, plan));
    let begin = forward(cx, plan, quote!(framed_begin_run), quote!(begin_run));
    let next = forward(cx, plan, quote!(framed_pack_next), quote!(pack_next));
    let (check, arguments) = (cx.whole_check(quote!(self)), value_arguments(cx, plan));
    let next = quote!({ #loss #prepare #next(#arguments) });
    let next = read_back::checked(cx, records, check, quote!(Element), next);
    let whole_run = may_go_by_column(plan).then(|| {
        let body = whole_run(cx, records, plan);
        quote! {
            #[inline(always)]
            fn pack_run<'__a, #generics>(
                __out: &mut __E, __count: usize, __items: impl __p::Iterator<Item = &'__a Self> + ::core::clone::Clone, __framing: __F,
            ) -> __dss::Result<()> where Self: '__a { #body }
        }
    });
    quote! {
        #[inline(always)]
        fn begin_run<#generics>(__out: &mut __E, __count: usize, __framing: __F) -> __dss::Result<()> { #begin(__out, __count, #framing) }
        #[inline(always)]
        fn pack_next<#generics>(&self, __out: &mut __E, __framing: __F) -> __dss::Result<()> #next
        #whole_run
    }
}

/// The body of `pack_run`.
fn whole_run(cx: &Context, records: &[Vec<Plan>], plan: &Plan) -> TokenStream {
    let (field, framing) = (field_of(cx, quote!(__item)), framing(plan.frame));
    let copy = match &plan.conversion {
        Some(Conversion { to_wire, .. }) => Some(quote!(#to_wire(#field))),
        None => cx.container.is_packed.then(|| quote!(__p::Ok(__item.0))),
    };
    let as_fields = match (&copy, &cx.container.rules.id) {
        (Some(copy), Some(_)) => {
            quote!(__p::pack_all_with_header(__out, __count, __items.map(|__item| #copy), #framing))
        }
        (Some(copy), None) => {
            quote!(__p::pack_all(__out, __count, __items.map(|__item| #copy), #framing))
        }
        (None, _) => {
            let run = forward(cx, plan, quote!(framed_pack_run), quote!(pack_run));
            quote!(#run(__out, __count, __items.map(|__item| #field), #framing))
        }
    };
    if copy.is_none() && !read_back::is_checked_whole(cx.container, records) {
        return as_fields;
    }
    let (binding, loss) = (plan.binding(), watched_loss(cx, plan));
    let (of_type, of_field) = (cx.whole_check(quote!(__item)), write::field_check(plan));
    let check = quote!(__p::check_each(__items.clone(), |__item| { #of_type let #binding = #field; #of_field __p::Ok(()) })?;);
    let by_column = read_back::checked(
        cx,
        records,
        Some(check),
        quote!(Run(__count)),
        quote!({ #loss #as_fields }),
    );
    quote!(__p::pack_newtypes(__out, __count, __items, __framing, |__out, __items| #by_column))
}

/// `whole_check` checks `__value`, which is the owned type or its view.
pub(super) fn unpack(cx: &Context, plan: &Plan, whole_check: &Option<TokenStream>) -> TokenStream {
    let (dialect, generics, wire) = (&cx.dialect, cx.method_generics(), &plan.wire);
    let (binding, framing, has_id) = (
        plan.binding(),
        framing(plan.frame),
        cx.container.rules.id.is_some(),
    );
    let converted = plan.conversion.iter().map(|conversion| {
        let from_wire = &conversion.from_wire;
        read::or_fail(quote!(#from_wire(#binding)), "")
    });
    let field_check = read::field_check(plan);
    let construct = if cx.container.is_converted {
        quote!(#binding)
    } else {
        quote!(Self(#binding))
    };
    let wrapped = |read: TokenStream| {
        let converted = converted.clone();
        if plan.is_plain() && whole_check.is_none() {
            return quote!(#read.map(Self));
        }
        quote! {
            let #binding = #read?;
            #(let #binding = #converted;)*
            #field_check
            let __value = #construct;
            #whole_check
            __p::Ok(__value)
        }
    };
    let start =
        (!plan.is_plain() || whole_check.is_some()).then(|| quote!(let __at = __input.offset();));
    let one = forward(cx, plan, quote!(unpack_value), quote!(unpack_from));
    let one = wrapped(quote!(#one(__input, #framing)));
    let next =
        wrapped(quote!(__p::framed_unpack_next::<#wire, #dialect, _, _>(__input, __run, #framing)));
    let header = has_id
        .then(|| quote!(__p::take_header::<#wire, #dialect, _, _>(__input, __count, #framing)?;));
    let whole_run = (may_go_by_column(plan) && tokens::bits_of(&plan.field.ty).is_none()).then(|| {
        let wrap = wrapped(quote!(__read));
        quote! {
            #[inline(always)]
            fn unpack_run<#generics>(__input: &mut __R, __count: usize, __framing: __F, __into: &mut __p::Vec<Self>) -> __dss::Result<()> {
                #start
                let __wrap = |__read: __dss::Result<#wire>| { #wrap };
                __p::unpack_newtypes::<Self, #wire, #dialect, __R>(__input, __count, (__framing, #framing), #has_id, __into, __wrap)
            }
        }
    });
    quote! {
        #[inline(always)]
        fn unpack_from<#generics>(__input: &mut __R, __framing: __F) -> __dss::Result<Self> { #start #one }
        #[inline(always)]
        fn open_run<#generics>(__input: &mut __R, __count: usize, __framing: __F) -> __dss::Result<__p::Run> {
            #header
            __p::framed_open_run::<#wire, #dialect, _, _>(__input, __count, #framing)
        }
        #[inline(always)]
        fn unpack_next<#generics>(__input: &mut __R, __run: &mut __p::Run, __framing: __F) -> __dss::Result<Self> { #start #next }
        #whole_run
    }
}
