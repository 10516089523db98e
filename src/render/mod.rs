//! Words a report. Nothing here decides anything.

pub mod annotations;
pub mod diagram;
pub mod forge;
pub mod html;
pub mod job;
pub mod json;
pub mod reference;
pub mod text;
