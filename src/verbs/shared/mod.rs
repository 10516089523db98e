//! The steps that verbs share. Nothing here imports a verb.

pub mod arguments;
pub mod bases;
pub mod collisions;
pub mod damage;
pub mod facts;
pub mod installation;
pub mod job;
pub mod judge;
pub mod listeners;
pub mod news;
pub mod number_reuse;
pub mod ordering;
pub mod position;
mod reporting;
pub mod session;
pub mod workspace;
