//! Seeded synthetic scenes with exact truth.
