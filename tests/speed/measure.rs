//! Timing and reporting.

use std::process::Command;
use std::time::Instant;

/// Milliseconds for one run, which must succeed.
pub fn time(mut command: Command) -> f64 {
    let began = Instant::now();
    let output = command.output().unwrap();
    let millis = began.elapsed().as_secs_f64() * 1000.0;
    assert!(output.status.success(), "{command:?}: {output:?}");
    millis
}

pub fn percentile(mut samples: Vec<f64>, share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * share).round() as usize]
}

/// The median of each of `count` contestants. Each round runs them all in a new order, after one that warms up.
pub fn interleaved(count: usize, rounds: usize, mut run: impl FnMut(usize) -> f64) -> Vec<f64> {
    let mut samples = vec![Vec::new(); count];
    let mut order: Vec<usize> = (0..count).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..=rounds {
        random.shuffle(&mut order);
        order.iter().for_each(|&contestant| samples[contestant].push(run(contestant)));
    }
    samples.into_iter().map(|samples| percentile(samples[1..].to_vec(), 0.5)).collect()
}

pub fn figure(what: &str, value: f64, unit: &str) {
    println!("  {what:<58}{value:>9.2} {unit}");
}

pub fn bounded(what: &str, value: f64, bound: f64) {
    figure(what, value, &format!("(at most {bound}: {})", if value <= bound { "met" } else { "MISSED" }));
}

pub fn at_least(what: &str, value: f64, bound: f64) {
    figure(what, value, &format!("(at least {bound}: {})", if value >= bound { "met" } else { "MISSED" }));
}
