//! Keeps prepared work for the points, and the scenarios, that have the same inputs.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::mesh::exact::{Census, Inputs};

const KEPT: usize = 16;

type Slot = Arc<OnceLock<Arc<Census>>>;

#[derive(Debug, Default)]
pub struct Cache {
    /// The most recently used is last.
    censuses: Mutex<VecDeque<(Inputs, Slot)>>,
}

impl Cache {
    /// Callers that ask for the same census at once wait for one count; those that ask for others do not.
    pub(super) fn census(&self, inputs: &Inputs) -> Arc<Census> {
        let slot = {
            let mut censuses = self.censuses.lock().unwrap_or_else(PoisonError::into_inner);
            let known = censuses.iter().position(|(other, _)| other == inputs).and_then(|index| censuses.remove(index));
            let slot = known.map_or_else(Slot::default, |(_, slot)| slot);
            if censuses.len() == KEPT {
                censuses.pop_front();
            }
            censuses.push_back((inputs.clone(), slot.clone()));
            slot
        };
        slot.get_or_init(|| Arc::new(Census::new(inputs))).clone()
    }
}
