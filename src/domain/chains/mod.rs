//! Conflicts between migrations, which git cannot see.
//!
//! In Django and Alembic each *migration* names its *parents*. A *chain* is the migrations of one folder, and a *head*
//! is a migration that no other one follows. Two branches that extend the same head merge cleanly and leave two heads,
//! which is a *fork*. Neither tool migrates a chain that has forked by accident.
//!
//! `layout` says which files may be migrations, and `migration` reads one, without running it. `chain` finds the
//! heads, and `fork` decides whether a change adds one and how to mend that.

pub mod chain;
pub mod fork;
pub mod layout;
pub mod migration;
mod python;
#[cfg(test)]
mod tests;
