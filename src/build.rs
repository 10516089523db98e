//! Links a dynamic Linux build at a fixed address. Otherwise the loader patches some 26,000 pointers at every commit,
//! nearly all for commands that a hook never reaches. The static program of the packages patches its own more cheaply,
//! and stays position-independent. `docs/architecture.md` has the figures.

#[expect(clippy::disallowed_methods, reason = "cargo speaks to a build script through the environment")]
fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
