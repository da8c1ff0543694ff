//! Template search and the catalogue of kinds, through the public interface.

mod catalogue;
mod competing;
mod drawing;
mod finding;
mod limits;
mod options;
