//! Every built-in type of both dialects.

use std::sync::LazyLock;

use opal_dss::dynamic::Registry;
use opal_dss::pmix::{DataArray, InfoArray, Modex, Value};
use opal_dss::{Pid, Size};

use crate::common::types::{opal_types, pmix_types, prrte_types, random};
use crate::subject::{Subject, Typed};

/// The DSS's types, then PMIx's, then PRRTE's objects, then some in PMIx's v3 coding.
pub static SUBJECTS: LazyLock<Vec<Box<dyn Subject>>> = LazyLock::new(|| {
    // The dynamic types come from the registries, where they follow their schemas alone.
    // `Type::of` also runs the typed decoder, and so could never accept more than that does.
    let (opal, pmix) = (Registry::opal(), Registry::pmix());
    let mut subjects: Vec<Box<dyn Subject>> = Vec::new();
    macro_rules! add {
        ($registry:ident; $($name:ident: $ty:ty,)*) => {$(
            let name = stringify!($name);
            let dynamic = $registry.by_name(name).expect(name);
            subjects.push(Box::new(Typed::<$ty, random!($name: $ty), _>::new(name, dynamic)));
        )*};
    }
    macro_rules! add_opal {
        ($($types:tt)*) => { add!(opal; $($types)*) };
    }
    macro_rules! add_pmix {
        ($($types:tt)*) => { add!(pmix; $($types)*) };
    }
    opal_types!(add_opal);
    pmix_types!(add_pmix);
    prrte_types!(add_pmix);
    // A value and a data array hold all the other types.
    let v3 = Registry::pmix_v3();
    add!(v3; size: Size, pid: Pid, value: Value, data_array: DataArray, modex: Modex, info_array: InfoArray,);
    subjects
});
