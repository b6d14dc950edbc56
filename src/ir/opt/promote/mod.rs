//! Promotes frame slots to SSA values, a piece at a time.
//!
//! [`layout`] cuts slots into *pieces*, each a variable. [`placement`] finds where a variable needs a phi,
//! and [`rename`] replaces its loads. A variable that a handler reads, or that is pinned, is *written
//! through*: its stores stay, and each handler that needs it starts by loading it. No edge changes.

mod copies;
mod layout;
mod placement;
mod rename;

use layout::Layout;

use super::support::{Graph, with_builder};
use crate::ir::{Cfg, Function};

/// Promoting a pointer frees the slot that it pointed to. This bounds the depth of such pointers.
const MAX_PASSES: usize = 5;

/// Returns how many slots are still [exposed](layout).
pub fn run(function: &mut Function, graph: &Graph) -> usize {
    let mut layout = Layout::new(function, &graph.cfg);
    // How best to split a copy is clearer once its exposed side is freed, so those copies wait.
    let mut patient = true;
    for _ in 0..MAX_PASSES {
        let split = copies::split(function, &mut layout, patient);
        if split.changed {
            layout = Layout::new(function, &graph.cfg);
        }
        let variables = layout.number_variables(function);
        if !variables.is_empty() {
            let placement = placement::place(function, graph, &layout, &variables);
            with_builder(function, |builder| rename::run(builder, graph, &layout, &variables, &placement));
        }
        let exposed = layout.count_exposed();
        if exposed == 0 {
            break;
        }
        layout = Layout::new(function, &graph.cfg);
        if layout.count_exposed() == exposed && !(std::mem::take(&mut patient) && split.postponed) {
            break;
        }
    }
    layout.count_exposed()
}

pub fn count_exposed(function: &Function, cfg: &Cfg) -> usize {
    Layout::new(function, cfg).count_exposed()
}
