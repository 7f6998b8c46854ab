//! Every built-in type of both dialects.

use std::sync::LazyLock;

use opal_dss::{Opal, Pmix};

use crate::common::types::{opal_types, pmix_types, prrte_types, random};
use crate::subject::Subject;

/// The DSS's types, then PMIx's, then PRRTE's objects.
pub static SUBJECTS: LazyLock<Vec<Subject>> = LazyLock::new(|| {
    macro_rules! opal {
        ($($name:ident: $ty:ty,)*) => { [$(Subject::of::<$ty, random!($name: $ty), Opal, false>(stringify!($name))),*] };
    }
    macro_rules! pmix {
        ($($name:ident: $ty:ty,)*) => { [$(Subject::of::<$ty, random!($name: $ty), Pmix, false>(stringify!($name))),*] };
    }
    let mut subjects = Vec::from(opal_types!(opal));
    subjects.extend(pmix_types!(pmix));
    subjects.extend(prrte_types!(pmix));
    subjects
});
