use crate::apps::hr::demo::rosters;
use crate::apps::hr::employees::{self, Mapping, Upload};
use crate::apps::hr::model::{Change, ChangeKind, Employee, HrStatus, Import, ImportId, SampleRoster};
use crate::model::{Page, PageRequest, Role};
use crate::outbox::Error;
use crate::service::Service;

impl Service {
    /// Compares a roster with the employees, and gives the import: applied, previewed or held. A roster
    /// that is refused is an [`Error::Invalid`], and a failed import in the history.
    pub(crate) async fn import_roster(&self, upload: Upload) -> Result<Import, Error> {
        self.may_import()?;
        let import = employees::import(&self.pool, upload, &self.caller.name).await?;
        match import.error {
            Some(refusal) => Err(Error::Invalid(refusal)),
            None => Ok(self.shown_import(import)),
        }
    }

    /// The same, but a roster that is refused gives its failed import, whose columns a person may then map.
    pub(crate) async fn try_roster(&self, upload: Upload) -> Result<Import, Error> {
        self.may_import()?;
        Ok(self.shown_import(employees::import(&self.pool, upload, &self.caller.name).await?))
    }

    /// Reads a preview's file again with other columns, and gives the new import: previewed or failed.
    pub(crate) async fn map_columns(&self, id: ImportId, columns: Mapping) -> Result<Import, Error> {
        self.may_import()?;
        Ok(self.shown_import(employees::map_columns(&self.pool, id, columns, &self.caller.name).await?))
    }

    /// Applies exactly the stored changes of a previewed or held import. Any other is an [`Error::Conflict`].
    pub(crate) async fn confirm_import(&self, id: ImportId) -> Result<Import, Error> {
        self.may_import()?;
        Ok(self.shown_import(employees::confirm(&self.pool, id, &self.caller.name).await?))
    }

    pub(crate) async fn cancel_import(&self, id: ImportId) -> Result<Import, Error> {
        self.may_import()?;
        Ok(self.shown_import(employees::cancel(&self.pool, id, &self.caller.name).await?))
    }

    /// Ask this before reading a large upload.
    pub(crate) fn may_import(&self) -> Result<(), Error> {
        self.require(Role::Operator)?;
        self.hr_app().map(drop)
    }

    /// The history, newest first.
    pub(crate) async fn imports(&self, page: &PageRequest) -> Result<Page<Import>, Error> {
        self.hr_app()?;
        let Page { items, next_cursor } = employees::imports(&self.pool, page).await?;
        Ok(Page { items: items.into_iter().map(|import| self.shown_import(import)).collect(), next_cursor })
    }

    pub(crate) async fn import(&self, id: ImportId) -> Result<Import, Error> {
        self.hr_app()?;
        Ok(self.shown_import(employees::find(&self.pool, id).await?))
    }

    /// An import's changes by employee number. Cancelled and superseded imports have none left.
    pub(crate) async fn import_changes(
        &self,
        id: ImportId,
        kind: Option<ChangeKind>,
        page: &PageRequest,
    ) -> Result<Page<Change>, Error> {
        self.require_data()?;
        self.hr_app()?;
        employees::changes(&self.pool, id, kind, page).await
    }

    /// The employees whose number begins with `prefix`, by number.
    pub(crate) async fn employees(&self, prefix: &str, page: &PageRequest) -> Result<Page<Employee>, Error> {
        self.require_data()?;
        self.hr_app()?;
        employees::EMPLOYEES.page(&self.pool, prefix, page).await
    }

    pub(crate) async fn hr_status(&self) -> Result<HrStatus, Error> {
        self.hr_app()?;
        let mut status = employees::status(&self.pool).await?;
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

    /// An error quotes the cells at fault, a layout has samples, and a file may be named after a person.
    fn shown_import(&self, mut import: Import) -> Import {
        self.hide(import.error.iter_mut().chain(&mut import.file_name));
        import.layout = import.layout.filter(|_| self.caller.sees_data);
        import
    }
}
