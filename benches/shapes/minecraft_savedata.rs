//! A game's saved players: wide, nested structs with options and lists of short strings.

use super::Random;

owned! {
    pub enum GameMode {
        Survival,
        Creative,
        Adventure,
        Spectator,
    }
}

owned! {
    #[repr(C)]
    pub struct Point {
        #[dss(exact)] x: f64,
        #[dss(exact)] y: f64,
        #[dss(exact)] z: f64,
    }

    #[repr(C)]
    pub struct Rotation {
        #[dss(exact)] yaw: f32,
        #[dss(exact)] pitch: f32,
    }

    pub struct Abilities {
        #[dss(exact)] walk_speed: f32,
        #[dss(exact)] fly_speed: f32,
        can_fly: bool,
        flying: bool,
        invulnerable: bool,
        can_build: bool,
        builds_instantly: bool,
    }
}

/// Declares the types that hold text, with `String` or with `&'a str`.
macro_rules! with_text {
    ($derive:ident, $(&$a:tt)? $text:ident) => {$derive! {
        pub struct Item$(<$a>)? {
            count: i8,
            slot: u8,
            kind: $(&$a)? $text,
        }

        pub struct Entity$(<$a>)? {
            kind: $(&$a)? $text,
            position: Point,
            motion: Point,
            rotation: Rotation,
            #[dss(exact)] fallen: f32,
            fire: u16,
            air: u16,
            on_ground: bool,
            weightless: bool,
            invulnerable: bool,
            portal_cooldown: i32,
            uuid: [u32; 4],
            name: Option<$(&$a)? $text>,
            name_shown: bool,
            silent: bool,
            glowing: bool,
        }

        pub struct RecipeBook$(<$a>)? {
            known: Vec<$(&$a)? $text>,
            unseen: Vec<$(&$a)? $text>,
            table_filtered: bool,
            table_open: bool,
            furnace_filtered: bool,
            furnace_open: bool,
            blast_furnace_filtered: bool,
            blast_furnace_open: bool,
            smoker_filtered: bool,
            smoker_open: bool,
        }

        pub struct Player$(<$a>)? {
            mode: GameMode,
            previous_mode: GameMode,
            score: i64,
            dimension: $(&$a)? $text,
            held_slot: u32,
            held: Item$(<$a>)?,
            spawn_dimension: Option<$(&$a)? $text>,
            spawn_x: i64,
            spawn_y: i64,
            spawn_z: i64,
            spawn_forced: Option<bool>,
            sleep_timer: u16,
            #[dss(exact)] exhaustion: f32,
            #[dss(exact)] saturation: f32,
            food_timer: u32,
            level: u32,
            #[dss(exact)] level_progress: f32,
            experience: i32,
            seed: i32,
            inventory: Vec<Item$(<$a>)?>,
            chest: Vec<Item$(<$a>)?>,
            abilities: Abilities,
            portal: Option<Point>,
            vehicle: Option<([u32; 4], Entity$(<$a>)?)>,
            left_shoulder: Option<Entity$(<$a>)?>,
            right_shoulder: Option<Entity$(<$a>)?>,
            seen_credits: bool,
            recipes: RecipeBook$(<$a>)?,
        }

        pub struct Save$(<$a>)? {
            players: Vec<Player$(<$a>)?>,
        }
    }};
}

with_text!(owned, String);

pub mod borrowed {
    use super::{Abilities, GameMode, Point, Rotation};

    with_text!(borrowed, &'a str);
}

/// 500 players. Half of the options are set, and half of the flags.
pub fn sample() -> Save {
    Save {
        players: Random::new().list(500, 500, player),
    }
}

/// The sample, and the sample backwards, so that no part meets its own old value.
pub fn pair() -> [Save; 2] {
    let mut backwards = sample();
    backwards.players.reverse();
    [sample(), backwards]
}

fn player(random: &mut Random) -> Player {
    let dimension = |random: &mut Random| random.one_of("sky depths grassland");
    Player {
        mode: mode(random),
        previous_mode: mode(random),
        score: random.wide_bits() as i64,
        dimension: dimension(random),
        held_slot: random.bits(),
        held: item(random),
        spawn_dimension: random.maybe(dimension),
        spawn_x: random.wide_bits() as i64,
        spawn_y: random.wide_bits() as i64,
        spawn_z: random.wide_bits() as i64,
        spawn_forced: random.maybe(Random::flag),
        sleep_timer: random.bits() as u16,
        exhaustion: random.fraction(),
        saturation: random.fraction(),
        food_timer: random.bits(),
        level: random.bits(),
        level_progress: random.fraction(),
        experience: random.bits() as i32,
        seed: random.bits() as i32,
        inventory: random.list(0, 39, item),
        chest: random.list(0, 26, item),
        abilities: abilities(random),
        portal: random.maybe(point),
        vehicle: random.maybe(|random| (uuid(random), entity(random))),
        left_shoulder: random.maybe(entity),
        right_shoulder: random.maybe(entity),
        seen_credits: random.flag(),
        recipes: recipe_book(random),
    }
}

fn mode(random: &mut Random) -> GameMode {
    match random.between(1, 4) {
        1 => GameMode::Survival,
        2 => GameMode::Creative,
        3 => GameMode::Adventure,
        _ => GameMode::Spectator,
    }
}

fn item(random: &mut Random) -> Item {
    Item {
        count: random.bits() as i8,
        slot: random.bits() as u8,
        kind: random.one_of("clay coal apple flint bucket carrot compass strawberry"),
    }
}

fn abilities(random: &mut Random) -> Abilities {
    Abilities {
        walk_speed: random.fraction(),
        fly_speed: random.fraction(),
        can_fly: random.flag(),
        flying: random.flag(),
        invulnerable: random.flag(),
        can_build: random.flag(),
        builds_instantly: random.flag(),
    }
}

fn entity(random: &mut Random) -> Entity {
    const NAMES: &str = "bruno daisy pepper clover marble shadow biscuit snowball";
    Entity {
        kind: random.one_of("fox pig horse rabbit turtle salmon dolphin squirrel"),
        position: point(random),
        motion: point(random),
        rotation: Rotation {
            yaw: random.fraction(),
            pitch: random.fraction(),
        },
        fallen: random.fraction(),
        fire: random.bits() as u16,
        air: random.bits() as u16,
        on_ground: random.flag(),
        weightless: random.flag(),
        invulnerable: random.flag(),
        portal_cooldown: random.bits() as i32,
        uuid: uuid(random),
        name: random.maybe(|random| random.one_of(NAMES)),
        name_shown: random.flag(),
        silent: random.flag(),
        glowing: random.flag(),
    }
}

fn recipe_book(random: &mut Random) -> RecipeBook {
    const RECIPES: &str = "bed map anvil bread ladder lantern compass polished_stone";
    RecipeBook {
        known: random.list(0, 29, |random| random.one_of(RECIPES)),
        unseen: random.list(0, 9, |random| random.one_of(RECIPES)),
        table_filtered: random.flag(),
        table_open: random.flag(),
        furnace_filtered: random.flag(),
        furnace_open: random.flag(),
        blast_furnace_filtered: random.flag(),
        blast_furnace_open: random.flag(),
        smoker_filtered: random.flag(),
        smoker_open: random.flag(),
    }
}

fn point(random: &mut Random) -> Point {
    Point {
        x: random.signed_fraction(),
        y: random.signed_fraction(),
        z: random.signed_fraction(),
    }
}

fn uuid(random: &mut Random) -> [u32; 4] {
    std::array::from_fn(|_| random.bits())
}
