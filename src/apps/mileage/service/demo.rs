use crate::apps::mileage::demo::Generator;
use crate::apps::mileage::ledger;
use crate::model::Role;
use crate::service::{Error, Service};

impl Service {
    /// Signs up `count` made-up members, or without a count a mix of lucky and unlucky ones.
    pub(crate) fn generate(&self, count: Option<u32>) -> Result<(), Error> {
        self.require(Role::Operator)?;
        let demo = self.controls()?;
        let generator = Generator { pool: self.pool.clone(), progress: demo.progress.clone() };
        match count {
            Some(count) => generator.start_burst(count),
            None => generator.start_mix(demo.switch(ledger::DESTINATION)?),
        }
    }
}
