//! A web server's log: many short strings.

use super::Random;

owned! {
    #[repr(C)]
    pub struct Address {
        a: u8,
        b: u8,
        c: u8,
        d: u8,
    }
}

/// Declares the types that hold text, with `String` or with `&'a str`.
macro_rules! with_text {
    ($derive:ident, $(&$a:tt)? $text:ident) => {$derive! {
        pub struct Line$(<$a>)? {
            address: Address,
            identity: $(&$a)? $text,
            user: $(&$a)? $text,
            date: $(&$a)? $text,
            request: $(&$a)? $text,
            status: u16,
            size: u64,
        }

        pub struct Log$(<$a>)? {
            lines: Vec<Line$(<$a>)?>,
        }
    }};
}

with_text!(owned, String);

pub mod borrowed {
    use super::Address;

    with_text!(borrowed, &'a str);
}

/// 10,000 requests.
pub fn sample() -> Log {
    Log {
        lines: Random::new().list(10_000, 10_000, line),
    }
}

/// The sample, and the sample backwards, so that no part meets its own old value.
pub fn pair() -> [Log; 2] {
    let mut backwards = sample();
    backwards.lines.reverse();
    [sample(), backwards]
}

fn line(random: &mut Random) -> Line {
    let [a, b, c, d] = random.bits().to_be_bytes();
    Line {
        address: Address { a, b, c, d },
        identity: "-".into(),
        user: random.one_of("- ada hugo ines grace linus niklas dennis edith"),
        date: date(random),
        request: request(random),
        status: (100 * random.between(1, 5) + random.between(0, 12)) as u16,
        size: random.between(0, 99_999_999).into(),
    }
}

fn date(random: &mut Random) -> String {
    format!(
        "{}/{}/{}:{}:{}:{} {:+03}00",
        random.between(1, 28),
        random.one_of("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"),
        random.between(1975, 2025),
        random.between(0, 23),
        random.between(0, 59),
        random.between(0, 59),
        random.between(0, 24) as i32 - 12,
    )
}

fn request(random: &mut Random) -> String {
    const PATHS: &str = "/v1/status /robots.txt /v1/jobs/new /js/console.js /fonts/mono.ttf \
                         /icons/cluster.svg /reports/usage/month.csv";
    format!(
        "{} {} HTTP/{}",
        random.one_of("GET PUT HEAD PATCH OPTIONS"),
        random.one_of(PATHS),
        random.one_of("1.0 1.1 2 3"),
    )
}
