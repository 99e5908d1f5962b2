//! The pages of HR sync.

mod directory;
mod import;
mod imports;
mod parts;
mod upload;

pub use self::directory::DirectoryPage;
pub use self::import::ImportPage;
pub use self::imports::ImportsPage;
