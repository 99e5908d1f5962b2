use std::collections::BTreeMap;

use crate::apps::hr::model::{Comparison, DirectoryStatus, Employee};
use crate::apps::hr::roll::ByNumber;
use crate::apps::hr::{directory, employees};
use crate::model::{Page, PageRequest};
use crate::outbox::Error;
use crate::service::Service;

impl Service {
    /// The directory's users whose number begins with `prefix`, by number, wherever the directory runs.
    pub(crate) async fn directory_users(
        &self,
        prefix: &str,
        page: &PageRequest,
    ) -> Result<Page<Employee>, Error> {
        self.require_data()?;
        match &self.hr_app()?.settings.remote {
            Some(remote) => remote.users(prefix, page).await,
            None => directory::USERS.page(&self.pool, prefix, page).await,
        }
    }

    /// HR and the directory side by side, by employee number.
    pub(crate) async fn comparison(
        &self,
        prefix: &str,
        page: &PageRequest,
    ) -> Result<Page<Comparison>, Error> {
        let employees = self.employees(prefix, page).await?;
        Ok(side_by_side(
            employees,
            self.directory_users(prefix, page).await?,
            ByNumber::new(page)?.limit as usize,
        ))
    }

    /// Counts both sides and says whether they are equal. It reads every row of each.
    pub(crate) async fn directory_status(&self) -> Result<DirectoryStatus, Error> {
        let remote = &self.hr_app()?.settings.remote;
        let employees = employees::EMPLOYEES.tally(&self.pool).await?;
        let users = match remote {
            Some(remote) => remote.tally().await,
            None => Ok(directory::USERS.tally(&self.pool).await?),
        };
        let destinations = self.overview().await?.destinations;
        let destination = destinations.iter().find(|destination| destination.name == directory::NAME);
        Ok(DirectoryStatus {
            failed: destination.map_or(0, |destination| destination.failed),
            employees: employees.count,
            users: users.as_ref().ok().map(|users| users.count),
            is_equal: users.as_ref().ok().map(|users| *users == employees),
            is_remote: remote.is_some(),
            error: users.err().map(|error| error.to_string()),
        })
    }
}

/// Both pages start at the same number and hold up to `limit`, so the first `limit` of their union are whole.
fn side_by_side(hr: Page<Employee>, directory: Page<Employee>, limit: usize) -> Page<Comparison> {
    let mut pairs: BTreeMap<String, (Option<Employee>, Option<Employee>)> = BTreeMap::new();
    for employee in hr.items {
        pairs.insert(employee.employee_no.clone(), (Some(employee), None));
    }
    for user in directory.items {
        pairs.entry(user.employee_no.clone()).or_default().1.replace(user);
    }
    let has_more = pairs.len() > limit || hr.next_cursor.is_some() || directory.next_cursor.is_some();
    let items: Vec<_> = (pairs.into_iter().take(limit))
        .map(|(employee_no, (hr, directory))| Comparison { employee_no, hr, directory })
        .collect();
    let next_cursor = items.last().filter(|_| has_more).map(|last| last.employee_no.clone());
    Page { items, next_cursor }
}
