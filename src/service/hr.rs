use super::{Service, require};
use crate::apps::demo::rosters;
use crate::apps::hr::{self, Upload};
use crate::model::{
    Change, ChangeKind, Employee, HrStatus, Import, ImportId, Page, PageRequest, Role, SampleRoster,
};
use crate::outbox::Error;

impl Service {
    /// Compares a roster with the employees, and gives the import: applied, previewed or held. A roster
    /// that is refused is an [`Error::Invalid`], and a failed import in the history.
    pub(crate) async fn import_roster(&self, upload: Upload) -> Result<Import, Error> {
        self.may_import()?;
        Ok(self.shown_import(hr::import(&self.pool, upload, &self.caller.name).await?))
    }

    /// Applies exactly the stored changes of a previewed or held import. Any other is an [`Error::Conflict`].
    pub(crate) async fn confirm_import(&self, id: ImportId) -> Result<Import, Error> {
        self.may_import()?;
        Ok(self.shown_import(hr::confirm(&self.pool, id, &self.caller.name).await?))
    }

    pub(crate) async fn cancel_import(&self, id: ImportId) -> Result<Import, Error> {
        self.may_import()?;
        Ok(self.shown_import(hr::cancel(&self.pool, id, &self.caller.name).await?))
    }

    /// Ask this before reading a large upload.
    pub(crate) fn may_import(&self) -> Result<(), Error> {
        self.require(Role::Operator)?;
        require(self.apps.hr, "hr")
    }

    /// The history, newest first.
    pub(crate) async fn imports(&self, page: &PageRequest) -> Result<Page<Import>, Error> {
        require(self.apps.hr, "hr")?;
        let Page { items, next_cursor } = hr::imports(&self.pool, page).await?;
        Ok(Page { items: items.into_iter().map(|import| self.shown_import(import)).collect(), next_cursor })
    }

    pub(crate) async fn import(&self, id: ImportId) -> Result<Import, Error> {
        require(self.apps.hr, "hr")?;
        Ok(self.shown_import(hr::find(&self.pool, id).await?))
    }

    /// An import's changes by employee number. Cancelled and superseded imports have none left.
    pub(crate) async fn import_changes(
        &self,
        id: ImportId,
        kind: Option<ChangeKind>,
        page: &PageRequest,
    ) -> Result<Page<Change>, Error> {
        self.require_data()?;
        require(self.apps.hr, "hr")?;
        hr::changes(&self.pool, id, kind, page).await
    }

    /// The employees whose number begins with `prefix`, by number.
    pub(crate) async fn employees(&self, prefix: &str, page: &PageRequest) -> Result<Page<Employee>, Error> {
        self.require_data()?;
        require(self.apps.hr, "hr")?;
        hr::EMPLOYEES.page(&self.pool, prefix, page).await
    }

    pub(crate) async fn hr_status(&self) -> Result<HrStatus, Error> {
        require(self.apps.hr, "hr")?;
        let mut status = hr::status(&self.pool).await?;
        status.latest = status.latest.map(|import| self.shown_import(import));
        status.held = status.held.map(|import| self.shown_import(import));
        Ok(status)
    }

    /// The demo's rosters, in the order to try them. There are none outside the demo.
    pub(crate) fn sample_rosters(&self) -> Vec<SampleRoster> {
        if self.demo.is_some() { rosters::list() } else { Vec::new() }
    }

    /// The CSV text of one of [`Self::sample_rosters`].
    pub(crate) fn sample_roster(&self, file_name: &str) -> Result<&'static str, Error> {
        rosters::text(file_name)
            .filter(|_| self.demo.is_some())
            .ok_or_else(|| Error::NotFound(format!("There is no sample roster named {file_name:?}.")))
    }

    /// An error quotes the cells at fault, and a file may be named after a person.
    fn shown_import(&self, mut import: Import) -> Import {
        self.hide(import.error.iter_mut().chain(&mut import.file_name));
        import
    }
}
