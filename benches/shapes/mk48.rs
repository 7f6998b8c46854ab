//! A naval game's updates to a player: small integers, options and short lists.

use super::Random;

owned! {
    #[derive(Copy)]
    pub enum Vessel {
        Destroyer,
        Battleship,
        Carrier,
        Cruiser,
        Speedboat,
        Flagship,
        Frigate,
        Corvette,
        Submarine,
        Hovercraft,
    }
}

owned! {
    #[repr(C)]
    pub struct Position {
        #[dss(exact)] x: f32,
        #[dss(exact)] y: f32,
    }

    pub struct Motion {
        altitude: i8,
        heading: u16,
        position: Position,
        speed: i16,
    }

    pub struct Course {
        heading: u16,
        dive: bool,
        speed: i16,
    }

    pub struct Contact {
        damage: u8,
        id: u32,
        vessel: Option<Vessel>,
        course: Course,
        player: Option<u16>,
        loaded: Vec<bool>,
        motion: Motion,
        turrets: Vec<u16>,
    }

    pub struct Terrain {
        chunk: (i8, i8),
        data: Vec<u8>,
    }

    pub struct Update {
        contacts: Vec<Contact>,
        score: u32,
        #[dss(exact)] world_radius: f32,
        terrain: Vec<Terrain>,
    }

    pub struct Updates {
        updates: Vec<Update>,
    }
}

/// Each vessel, its percentage of the contacts, its weapons and its turrets.
const FLEET: [(Vessel, u32, u32, u32); 10] = [
    (Vessel::Destroyer, 5, 20, 1),
    (Vessel::Battleship, 1, 10, 4),
    (Vessel::Carrier, 2, 16, 4),
    (Vessel::Cruiser, 3, 18, 4),
    (Vessel::Speedboat, 29, 2, 0),
    (Vessel::Flagship, 4, 28, 3),
    (Vessel::Frigate, 2, 15, 1),
    (Vessel::Corvette, 16, 6, 2),
    (Vessel::Submarine, 9, 14, 0),
    (Vessel::Hovercraft, 29, 11, 3),
];

/// 1,000 updates, of about 30 contacts each.
pub fn sample() -> Updates {
    Updates {
        updates: Random::new().list(1_000, 1_000, update),
    }
}

/// The sample, and the sample backwards, so that no part meets its own old value.
pub fn pair() -> [Updates; 2] {
    let mut backwards = sample();
    backwards.updates.reverse();
    [sample(), backwards]
}

fn update(random: &mut Random) -> Update {
    Update {
        contacts: random.list(20, 39, contact),
        score: random.any_width() % 5_000,
        world_radius: 1_700.0 + 800.0 * random.fraction(),
        terrain: random.list(3, 9, terrain),
    }
}

/// Of a contact that is out of sight, little is known but how it moves.
fn contact(random: &mut Random) -> Contact {
    let (vessel, weapons, turrets) = vessel(random);
    let dived = vessel == Vessel::Submarine && random.chance(90);
    let seen = random.chance(70);
    let (weapons, turrets) = if seen { (weapons, turrets) } else { (0, 0) };
    let readiness = random.between(0, 100);
    Contact {
        damage: u8::from(random.chance(60)) * random.between(0, 199) as u8,
        id: random.between(0, 5_999),
        vessel: seen.then_some(vessel),
        course: Course {
            heading: random.bits() as u16,
            dive: dived,
            speed: speed(random),
        },
        player: seen.then(|| random.between(0, 299) as u16),
        loaded: random.list(weapons, weapons, |random| random.chance(readiness)),
        motion: Motion {
            altitude: -i8::from(dived) * random.between(36, 120) as i8,
            heading: random.bits() as u16,
            position: Position {
                x: 750.0 * random.signed_fraction() as f32,
                y: 750.0 * random.signed_fraction() as f32,
            },
            speed: speed(random),
        },
        turrets: random.list(turrets, turrets, |random| random.bits() as u16),
    }
}

/// A vessel, with its numbers of weapons and turrets.
fn vessel(random: &mut Random) -> (Vessel, u32, u32) {
    let (draw, mut total) = (random.between(1, 100), 0);
    for (vessel, percentage, weapons, turrets) in FLEET {
        total += percentage;
        if draw <= total {
            return (vessel, weapons, turrets);
        }
    }
    unreachable!("the percentages add up to 100")
}

fn speed(random: &mut Random) -> i16 {
    match random.between(1, 10) {
        1 => 0,
        2 => -(random.between(35, 225) as i16),
        _ => random.between(140, 900) as i16,
    }
}

/// Most are small changes; one in 50 is a whole new chunk.
fn terrain(random: &mut Random) -> Terrain {
    let [x, y] = [(); 2].map(|()| random.between(0, 3) as i8 - 2);
    let (least, most) = match random.chance(2) {
        true => (900, 1_099),
        false => (3, 8),
    };
    Terrain {
        chunk: (x, y),
        data: random.list(least, most, |random| random.bits() as u8),
    }
}
