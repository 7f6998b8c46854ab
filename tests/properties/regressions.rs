//! Values that once broke a law.

use opal_dss::opal::{AttributeData, AttributeKey, Proc};
use opal_dss::testing::round_trip;
use opal_dss::{AttributeScope, Bytes, Opal};

#[test]
fn a_lone_short_attribute_gets_no_tag_that_its_arm_lacks() {
    for data in [AttributeData::Ptr, Bytes::new().into()] {
        let mut proc = Proc::default();
        proc.attributes
            .set(AttributeKey(1), data, AttributeScope::Global);
        assert_eq!(round_trip(Opal, &proc).unwrap(), proc);
    }
}
