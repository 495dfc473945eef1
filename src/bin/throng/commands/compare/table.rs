//! A comparison as text.

use std::fmt::{self, Display, Formatter};

use super::{BreakEven, Report, Row};

/// Three figures, with no exponent.
pub fn figure(value: f64) -> String {
    let decimals = (2.0 - value.max(1e-6).log10().floor()).max(0.0) as usize;
    let step = 10_f64.powf((value.max(1.0).log10().floor() - 2.0).max(0.0));
    if decimals > 0 {
        format!("{value:.decimals$}")
    } else {
        format!("{}", (value / step).round() * step)
    }
}

impl Display for BreakEven {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let about = if self.extrapolated { "~" } else { "" };
        let against = |units: Option<usize>, search: &str| match units {
            Some(1) => format!("always beats {search}"),
            Some(units) => format!("beats {search} from {about}{units} units"),
            None => format!("never beats {search}"),
        };
        write!(f, "A field {}, and {}.", against(self.astar, "A*"), against(self.auto, "auto"))
    }
}

impl Display for Row {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let marked = |value: f64, is_extrapolated: bool| {
            format!("{}{}", if is_extrapolated { "~" } else { "" }, figure(value))
        };
        write!(f, "{:>7}  {:<6}", self.units, self.method.name())?;
        for value in [
            self.planning_ms,
            self.routes_per_second,
            self.memory_bytes as f64 / 1e6,
            self.mean_length,
        ] {
            write!(f, "{:>13}", marked(value, self.extrapolated))?;
        }
        write!(
            f,
            "{:>13}",
            self.ticks_per_second.map_or("-".into(), |rate| marked(rate, self.ticks_extrapolated))
        )
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let titles = ["planning ms", "routes/s", "memory MB", "mean length", "ticks/s"];
        for (title, case) in self.cases() {
            writeln!(
                f,
                "{title}\n  units  method{}",
                titles.map(|title| format!("{title:>13}")).concat()
            )?;
            case.rows.iter().try_for_each(|row| writeln!(f, "{row}"))?;
            writeln!(f, "{}\n", case.field_wins_from)?;
        }
        write!(
            f,
            "~ extrapolated from fewer units    - the map cannot hold so many    threads: {}",
            self.threads
        )
    }
}
