mod roster;
mod sync;

pub use self::roster::{RosterColumn, RosterField, RosterLayout};
pub use self::sync::{
    Change, ChangeCounts, ChangeKind, Comparison, DirectoryStatus, Employee, HrStatus, Import, ImportId,
    ImportSchedule, ImportSource, ImportStatus, SampleRoster,
};
