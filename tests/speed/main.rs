//! The benchmark: `cargo bench`, or `cargo bench -- SECTION...`. Every figure is a ratio to a peer that is
//! measured in the same run, interleaved. `docs/speed.md` has the method.

#[path = "../support/git_http.rs"]
mod git_http;
#[path = "../integration/harness.rs"]
mod harness;
#[path = "../support/mod.rs"]
mod support;

mod background;
mod backlog;
mod board;
mod builds;
mod chains;
mod colleagues;
mod collisions;
mod growth;
mod hooks;
mod measure;
mod pushes;
mod repository;
mod waiting;

/// Each section's name, whether it runs unasked, and the section.
const SECTIONS: [(&str, bool, fn()); 19] = [
    ("small", true, hooks::small),
    ("large", true, hooks::large),
    ("parts", true, hooks::parts),
    ("collisions", true, collisions::section),
    ("remote", true, board::remote),
    ("burst", true, board::burst),
    ("colleagues", true, colleagues::section),
    ("told", true, background::told),
    ("cost", true, background::cost),
    ("restraint", true, background::restraint),
    ("pushes", true, pushes::section),
    ("hour", true, pushes::hour),
    ("growth", true, growth::tenfold),
    ("tasks", true, growth::tasks),
    ("backlog", true, backlog::section),
    ("chains", true, chains::section),
    ("await", true, waiting::wake_and_idle),
    ("longevity", false, board::longevity),
    ("builds", false, builds::section),
];

fn main() {
    if let [_, flag, command @ ..] = &std::env::args().collect::<Vec<String>>()[..]
        && flag == background::REAP
    {
        return background::reap(command);
    }
    let asked: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    // `cargo test --all-targets` runs benchmarks too, without this flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    if let Some(unknown) = asked.iter().find(|name| SECTIONS.iter().all(|(known, ..)| known != name)) {
        eprintln!("there is no section {unknown}; there are {:?}", SECTIONS.map(|(name, ..)| name));
        std::process::exit(2);
    }
    for (name, by_default, section) in SECTIONS {
        if asked.iter().any(|wanted| wanted == name) || asked.is_empty() && by_default {
            println!("\n{name}");
            section();
        }
    }
}
