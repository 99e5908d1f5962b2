use super::Service;
use crate::demo::{Demo, Receiver};
use crate::model::{DemoState, FaultMode};
use crate::outbox::{self, Error};

impl Service {
    pub(crate) fn demo_state(&self) -> Result<DemoState, Error> {
        Ok(self.controls()?.state())
    }

    /// The switch is in memory, and goes over even while the database is down. It is then not audited.
    pub(crate) async fn set_fault(&self, destination: &str, mode: FaultMode) -> Result<(), Error> {
        let by = self.operator()?;
        self.controls()?.set_fault(destination, mode)?;
        let target = format!("destination {destination} to {}", format!("{mode:?}").to_lowercase());
        let audited = async {
            let mut tx = self.pool.begin().await?;
            outbox::audit(&mut tx, &by, "demo.set_fault", &target).await?;
            Ok::<_, Error>(tx.commit().await?)
        };
        audited.await.or_else(|error| if error.is_unavailable() { Ok(()) } else { Err(error) })
    }

    /// Changes data behind the outbox's back, and says how.
    pub(crate) async fn damage(&self) -> Result<Vec<String>, Error> {
        let by = self.operator()?;
        self.controls()?;
        let mut tx = self.pool.begin().await?;
        let mut done = Vec::new();
        for app in &self.apps {
            done.extend(app.damage(&mut tx).await?);
        }
        outbox::audit(&mut tx, &by, "demo.damage", &format!("{} rows", done.len())).await?;
        tx.commit().await?;
        Ok(done)
    }

    pub(crate) fn demo_receiver(&self) -> Result<&Receiver, Error> {
        Ok(&self.controls()?.receiver)
    }

    pub(crate) fn controls(&self) -> Result<&Demo, Error> {
        let off = || Error::NotFound("This exists only under `sendoff serve --demo`.".to_owned());
        self.demo.as_ref().ok_or_else(off)
    }
}
