//! The batch that `build.rs` writes. `.ci/declarations` runs many more.

include!(concat!(env!("OUT_DIR"), "/batch.rs"));

#[test]
fn whatever_packs_arrives() {
    let report = generated::batch().run();
    assert!(report.is_clean(), "{report}");
    assert!(report.share_arrived() > 0.6, "too few pack: {report}");
    assert!(
        report.compatible_pairs() > 20,
        "too few upgrades pass: {report}"
    );
}

/// A change to the generator changes the batch. If this fails, choose another seed in `build.rs`.
#[test]
fn the_batch_has_every_rule_and_container() {
    const SPELLINGS: &str = "id =|framing =|columns|discriminant =|extensible|default =|unknown|\
        view|check =|skip|flag =|none =|trailing|count = u|count = call|count = rest|count_from =|\
        each|filter =|global_only|when =|as =|bits =|mask =|exact|with =|nested = Buffer|\
        nested = Bytes|Tail|Text|f32|f64|Box<|Arc<|BTreeSet<|BTreeMap<|HashSet<|HashMap<|Older|\
        serde|discard_unknown|UnknownFields|Counted|<T>|Skips";
    let source = include_str!(concat!(env!("OUT_DIR"), "/batch.rs"));
    for spelling in SPELLINGS.split('|') {
        assert!(source.contains(spelling), "there is no `{spelling}`");
    }
}
