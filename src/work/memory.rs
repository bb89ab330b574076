//! How much memory a search may take.

use std::sync::OnceLock;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// For a system that does not say how much it has.
const FALLBACK: usize = 2 << 30;

/// A quarter of the machine's memory, or of the container's, in bytes.
pub fn default_memory() -> usize {
    static BYTES: OnceLock<usize> = OnceLock::new();
    *BYTES.get_or_init(|| {
        let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted);
        let total = system.cgroup_limits().map_or(system.total_memory(), |it| it.total_memory);
        if total == 0 { FALLBACK } else { usize::try_from(total / 4).unwrap_or(FALLBACK) }
    })
}
