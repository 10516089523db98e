//! When two pieces of work collide: git will not be able to merge them.

pub mod collision;
pub mod footprint;
pub mod found;
pub mod lineage;
pub mod piece;
pub mod published;
