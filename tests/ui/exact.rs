use opal_dss::{Pack, Unpack};

#[derive(Pack, Unpack)]
struct Point(f64, f64);

#[derive(Pack, Unpack)]
struct Track {
    #[dss(exact)]
    points: Vec<Point>,
}

fn main() {}
