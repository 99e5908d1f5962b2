//! The operations that the routes, the pages and the commands share.

mod directory;
mod imports;

use super::NAME;
use super::app::HrApp;
// What the operations take besides the model's types.
pub(super) use super::employees::{Mapping, Mode, Upload};
use crate::service::{Error, Service};

impl Service {
    fn hr_app(&self) -> Result<&HrApp, Error> {
        self.app(NAME)
    }
}
