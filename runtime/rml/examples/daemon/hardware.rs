//! The hardware that we report: one core, whatever the host has. So tell mpirun how many slots each
//! host has, and give it `--bind-to none`.

use opal_rml::opal_dss::Text;
use opal_rml::opal_dss::opal::Topology;

/// A summary of the hardware. It ends with the byte order, which mpirun compares with its own.
pub(crate) fn signature() -> Text {
    let order = if cfg!(target_endian = "big") {
        "be"
    } else {
        "le"
    };
    format!("1N:1S:0L3:0L2:0L1:1C:1H:unknown:{order}").into()
}

pub(crate) fn topology() -> Topology {
    let place =
        r#"os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1""#;
    let xml = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" {place} allowed_cpuset="0x1" allowed_nodeset="0x1">
    <object type="Package" {place}>
      <object type="NUMANode" {place}/>
      <object type="Core" {place}>
        <object type="PU" {place}/>
      </object>
    </object>
  </object>
</topology>
"#
    );
    Topology {
        xml: xml.into(),
        ..Topology::default()
    }
}
