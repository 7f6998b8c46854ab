//! A 3D mesh: nothing but floats.

use super::Random;

owned! {
    /// The C layout, here and on a triangle, lets the peers that can do so copy a mesh whole.
    #[repr(C)]
    pub struct Vector {
        #[dss(exact)] x: f32,
        #[dss(exact)] y: f32,
        #[dss(exact)] z: f32,
    }
}

/// Declares the mesh, with or without a rule on its triangles.
macro_rules! mesh {
    ($(#$rule:tt)?) => {
        owned! {
            $(#$rule)?
            #[repr(C)]
            pub struct Triangle {
                a: Vector,
                b: Vector,
                c: Vector,
                normal: Vector,
            }

            pub struct Mesh {
                triangles: Vec<Triangle>,
            }
        }

        /// 125,000 triangles.
        pub fn sample() -> Mesh {
            let triangles = Random::new().list(125_000, 125_000, |random| Triangle {
                a: vector(random),
                b: vector(random),
                c: vector(random),
                normal: vector(random),
            });
            Mesh { triangles }
        }
    };
}

mesh!();

/// A triangle is a record, so its floats have no counts.
pub mod with_id {
    use super::{Random, Vector, vector};

    mesh!(#[dss(id(opal = 150, pmix = 500))]);
}

fn vector(random: &mut Random) -> Vector {
    Vector {
        x: random.fraction(),
        y: random.fraction(),
        z: random.fraction(),
    }
}
