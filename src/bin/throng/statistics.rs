//! How a figure varies from run to run.

/// Over the runs that gave the figure at all.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Spread {
    pub runs: usize,
    pub mean: f64,
    /// Of the sample, so one run has none.
    pub sd: Option<f64>,
    pub min: f64,
    pub max: f64,
}

impl Spread {
    pub fn of(figures: impl Iterator<Item = Option<f64>>) -> Option<Self> {
        let figures: Vec<f64> = figures.flatten().collect();
        let (runs, all) = (figures.len(), figures.iter().copied());
        let mean = all.clone().sum::<f64>() / runs as f64;
        let squares: f64 = all.clone().map(|figure| (figure - mean).powi(2)).sum();
        let sd = (runs > 1).then(|| (squares / (runs - 1) as f64).sqrt());
        Some(Self {
            runs,
            mean,
            sd,
            min: all.clone().reduce(f64::min)?,
            max: all.reduce(f64::max)?,
        })
    }
}
