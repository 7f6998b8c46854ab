use opal_dss::{Pack, Unpack};

#[derive(Pack, Unpack)]
struct Point(f64, f64);

#[derive(Pack, Unpack)]
struct Track {
    #[dss(exact)]
    points: Vec<Point>,
}

fn main() {}

// says: exact.rs:9:17
// says: `exact` is for `f32` and `f64`, alone or in options, lists, arrays, tuples and maps
// says: `Point` is none of those
// says: for a type of your own, put `#[dss(exact)]` where it is declared
