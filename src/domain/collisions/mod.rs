//! When two pieces of work collide: git will not be able to merge them.
//!
//! A *piece* is one view of unlanded work, and its *target* is the branch that it is bound for. A *footprint* is a
//! change without its content. Footprints say where to look, and git gives the verdict wherever this clone has the
//! content of both sides. A comparison has these steps:
//!
//! 1. `stacks` finds the commits of each piece, and the piece that it is stacked on.
//! 2. `standing` merges each piece into its target: it has landed, conflicts, or merges cleanly.
//! 3. `candidates` finds the pairs whose footprints come close.
//! 4. `verdict` has git merge each such pair. `ranges` judges those whose content is on another machine.
//! 5. `unseen` finds the pairs that git would merge, but whose migrations or numbers do not go together.
//! 6. `compare` puts the steps in order. It takes each work once (`views`), applies `muting` and `inheritance`, and
//!    leaves what `independent` needs.
//!
//! `order` says who lands first, and `groups` arranges everybody's collisions for a lead.
//!
//! `glance` spares most commits the comparison. `found` is what a clone remembers of it, and `published` is what a
//! clone tells the others.

pub mod candidates;
pub mod clash;
pub mod collision;
pub mod compare;
pub mod excerpt;
pub mod footprint;
pub mod found;
pub mod glance;
pub mod groups;
mod independent;
mod inheritance;
pub mod muting;
pub mod order;
pub mod piece;
pub mod placing;
pub mod published;
pub mod ranges;
pub mod repository;
pub mod stacks;
pub mod standing;
#[cfg(test)]
mod tests;
pub mod unseen;
pub mod verdict;
mod views;
