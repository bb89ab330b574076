//! The units of time that may follow a number.

/// A unit of time of known length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeUnit {
    pub nanoseconds: i64,
}

impl TimeUnit {
    pub const NAMES: &str = "ns, us, µs, ms, s, min and h";

    pub fn named(name: &str) -> Option<TimeUnit> {
        const SECOND: i64 = 1_000_000_000;
        let nanoseconds = match name {
            "ns" => 1,
            // Keyboards give the micro sign or the Greek letter.
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "min" => 60 * SECOND,
            "h" => 3600 * SECOND,
            _ => return None,
        };
        Some(TimeUnit { nanoseconds })
    }
}
