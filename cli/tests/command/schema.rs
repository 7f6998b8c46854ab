//! `dss schema`, and `--schema`.

use std::fs;

use opal_dss::dynamic::Type;
use opal_dss::{
    Buffer, Dialect, Format, Mode, Opal, Pack, Pmix, UnknownFields, Unpack, UnpackOwned,
};
use tempfile::TempDir;

use crate::run::{dss, dss_fed};

#[derive(Pack, Unpack)]
#[dss(extensible, discard_unknown)]
struct Plan {
    host: String,
    #[dss(when = host.len() > 2, exact)]
    load: Option<f64>,
    #[dss(nested = opal_dss::Bytes)]
    task: Task,
}

#[derive(Pack, Unpack)]
struct Task(u8, Vec<u16>);

fn plan() -> Plan {
    Plan {
        host: "node001".into(),
        load: Some(0.5),
        task: Task(7, vec![1, 2]),
    }
}

/// Saves the schema of `T` as a Windows editor might, and returns its path.
fn saved<T: Pack<D> + UnpackOwned<D>, D: Dialect>(folder: &TempDir, name: &str) -> String {
    let text = format!(
        "\u{feff}{}",
        Type::<D>::of::<T>().to_json().replace('\n', "\r\n")
    );
    let path = folder.path().join(name);
    fs::write(
        &path,
        Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
    )
    .unwrap();
    path.to_str().unwrap().into()
}

#[test]
fn the_fields_of_a_later_version_survive_an_edit() {
    #[derive(Pack, Unpack)]
    #[dss(extensible)]
    struct Old(u8, #[dss(unknown)] UnknownFields);

    #[derive(Pack)]
    #[dss(extensible, discard_unknown)]
    struct New(u8, #[dss(default)] u16);

    let folder = TempDir::new().unwrap();
    let schema = saved::<Old, Opal>(&folder, "old");
    let [sent, expected] = [177, 178].map(|rank| opal_dss::to_vec(&New(rank, 9)).unwrap());
    let json = dss_fed(&format!("decode --json --schema {schema} -"), sent).ok();
    let edited = json.text().replace("177", "178");
    let encoded = dss_fed(&format!("encode --schema {schema} -"), edited).ok();
    assert_eq!(encoded.stdout, expected);
}

#[test]
fn a_message_is_decoded_and_encoded_with_its_schema() {
    fn check<D: Dialect>(dialect: D, mode: Mode) {
        let folder = TempDir::new().unwrap();
        let (schema, bytes) = (
            saved::<Plan, D>(&folder, "plan"),
            Format::new(dialect, mode).to_vec(&plan()).unwrap(),
        );
        let shown = dss_fed(&format!("decode --schema {schema} -"), &bytes).ok();
        assert!(
            shown
                .text()
                .ends_with("plan: {host: \"node001\", load: 0.500000, task: {0: 7, 1: [1, 2]}}\n"),
            "{}",
            shown.text()
        );
        let json = dss_fed(&format!("decode --json --schema {schema} -"), &bytes).ok();
        assert_eq!(
            dss_fed(&format!("encode --schema {schema} -"), &json.stdout)
                .ok()
                .stdout,
            bytes
        );
        dss_fed("encode -", &json.stdout).fails(1, "no type \"plan\"");
    }
    for mode in [Mode::Plain, Mode::Described] {
        check(Opal, mode);
        check(Pmix, mode);
    }
}

#[test]
fn types_names_what_a_schema_and_the_dialect_have() {
    let (folder, mut buffer) = (TempDir::new().unwrap(), Buffer::plain());
    let schema = saved::<Plan, Opal>(&folder, "plan");
    buffer.pack(&(Task(1, Vec::new()), 5u8)).unwrap();
    let shown = dss_fed(
        &format!("decode --schema {schema} --types task,uint8 -"),
        buffer.as_bytes(),
    )
    .ok();
    assert!(
        shown.text().ends_with("task: {0: 1, 1: []}\nuint8: 5\n"),
        "{}",
        shown.text()
    );
    dss_fed(&format!("decode --schema {schema} -"), buffer.as_bytes())
        .fails(1, "the schema is of another type");
    dss_fed(&format!("decode --schema {schema} --dialect pmix -"), [2])
        .fails(2, "of the opal dialect, not pmix");
}

#[test]
fn a_described_message_is_shown_from_its_tags_alone() {
    let shown = dss_fed("decode -", Opal::DESCRIBED.to_vec(&plan()).unwrap()).ok();
    assert!(
        shown.text().contains("string: \"node001\""),
        "{}",
        shown.text()
    );
    assert!(
        shown
            .text()
            .contains("byte_object: {uint8: 7, int32: 2, uint16: [1, 2]}"),
        "{}",
        shown.text()
    );
    let other_bytes = Opal::DESCRIBED
        .to_vec(&opal_dss::Bytes::from_static(&[9, 0, 0, 0, 1, 12]))
        .unwrap();
    assert!(
        dss_fed("decode -", other_bytes)
            .ok()
            .text()
            .contains("6 bytes 09000000010c")
    );
}

#[test]
fn check_exits_with_its_verdict() {
    let folder = TempDir::new().unwrap();
    let (old, same) = (
        saved::<Task, Opal>(&folder, "old"),
        saved::<(u8, Vec<u16>), Opal>(&folder, "same"),
    );
    let new = saved::<(u8, Vec<u32>), Opal>(&folder, "new");
    assert_eq!(
        dss(&format!("schema check {old} {same}")).ok().text(),
        "Each version reads what the other writes.\n"
    );
    assert_eq!(
        dss(&format!("schema check {old} {new}"))
            .fails(1, "")
            .text(),
        "root.1[] (both ways): was uint16, is uint32\nThe versions are not compatible: 1 break.\n"
    );
    dss(&format!("schema check --except root.1[] {old} {new}")).ok();
    dss_fed(&format!("schema check {old} -"), "{}").fails(1, "standard input: not a schema file");
}

#[test]
fn c_replaces_only_what_it_wrote() {
    let folder = TempDir::new().unwrap();
    let (schema, out) = (
        saved::<Plan, Opal>(&folder, "plan"),
        folder.path().join("my-wire"),
    );
    let command = format!("schema c {schema} --out {}", out.display());
    dss(&command).ok();
    dss(&command).ok();
    assert!(
        fs::read_to_string(out.with_extension("h"))
            .unwrap()
            .contains("void my_wire_plan_free(my_wire_plan_t *value);")
    );

    fs::write(out.with_extension("c"), "int by_hand;").unwrap();
    dss(&command).fails(1, "my-wire.c was not generated, so it is left alone");
    assert_eq!(
        fs::read_to_string(out.with_extension("c")).unwrap(),
        "int by_hand;"
    );

    let hollow = saved::<Vec<()>, Opal>(&folder, "hollow");
    dss(&format!("schema c {hollow} --out {}", out.display()))
        .fails(1, "root: an element can have no bytes");
}
