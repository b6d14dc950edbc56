//! Tests of the optimiser: a named one for each optimisation, and random ones for all of them together.

mod random;
