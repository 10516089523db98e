//! Tests that need more than a transcript: servers, races, signals and generated input.

#[path = "../support/git_http.rs"]
mod git_http;
#[path = "../support/mod.rs"]
mod support;

mod agents;
mod awaiting;
mod cockpit;
mod collisions;
mod fleet;
mod github;
mod harness;
mod hooks;
mod landing;
mod layers;
mod manual;
mod mcp;
mod released;
mod simulation;
mod update;
mod workplans;
