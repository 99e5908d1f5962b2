//! The zip archive that a workbook is, and the links between its parts.

use std::collections::{BTreeMap, HashMap};
use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::xml::Xml;
use super::{MAX_OTHER_PART_MIB, check_count, inflates, unreadable};
use crate::table::Asker;

const MAX_PARTS: usize = 20_000;
/// No workbook has a longer path, and each sheet keeps a copy of its own.
const MAX_PATH_BYTES: usize = 1024;

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// The index and the stated size of each part.
    parts: HashMap<String, (usize, u64)>,
    asker: &'a Asker,
}

/// By their ids.
pub(super) struct Links(BTreeMap<String, Link>);

pub(super) struct Link {
    pub kind: String,
    pub path: String,
}

impl Links {
    pub(super) fn get(&self, id: &str) -> Option<&Link> {
        self.0.get(id)
    }

    pub(super) fn of_kind(&self, end: &str) -> Option<String> {
        self.0.values().find(|link| link.kind.ends_with(end)).map(|link| link.path.clone())
    }
}

impl<'a> Package<'a> {
    pub(super) fn open(bytes: &'a [u8], asker: &'a Asker) -> Result<Self, String> {
        // The library loads the whole directory, and tries each record that could be its end.
        let is_record = |after: &&[u8]| matches!(after, [b'K', 1, 2, ..] | [b'K', 5 | 6, 6, ..]);
        check_count(bytes.split(|&byte| byte == b'P').filter(is_record).count(), MAX_PARTS, "parts")?;
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        let mut parts = HashMap::new();
        for index in 0..archive.len() {
            let part = archive.by_index_raw(index).map_err(unreadable)?;
            parts.insert(key(&String::from_utf8_lossy(part.name_raw())), (index, part.size()));
        }
        Ok(Self { archive, parts, asker })
    }

    pub(super) fn size(&self, path: &str) -> Option<u64> {
        self.parts.get(&key(path)).map(|(_, size)| *size)
    }

    /// The size that an archive states can be false, so no more than that is inflated.
    pub(super) fn part(&mut self, path: &str, max_mib: u64) -> Result<Xml<'_>, String> {
        let found = self.parts.get(&key(path));
        let &(index, size) = found.ok_or_else(|| unreadable(format!("its part {path} is missing")))?;
        if size > max_mib << 20 {
            return Err(inflates(max_mib, path));
        }
        Ok(Xml::new(self.archive.by_index(index).map_err(unreadable)?.take(size), self.asker))
    }

    /// The links from a part or, for an empty path, from the package.
    pub(super) fn links(&mut self, from: &str) -> Result<Links, String> {
        let (folder, name) = from.split_at(from.rfind('/').map_or(0, |slash| slash + 1));
        let (list, mut links) = (format!("{folder}_rels/{name}.rels"), BTreeMap::new());
        if self.size(&list).is_none() {
            return Ok(Links(links));
        }
        let mut xml = self.part(&list, MAX_OTHER_PART_MIB)?;
        while let Some(tag) = xml.tag()? {
            if let [Some(id), Some(kind), Some(target)] = ["Id", "Type", "Target"].map(|name| tag.get(name)) {
                check_count(links.len(), MAX_PARTS, "parts")?;
                let path =
                    target.strip_prefix('/').map_or_else(|| format!("{folder}{target}"), str::to_owned);
                if path.len() <= MAX_PATH_BYTES {
                    links.insert(id, Link { kind, path });
                }
            }
        }
        Ok(Links(links))
    }
}

/// Some programs differ from their own links in case, or write backslashes.
fn key(path: &str) -> String {
    path.replace('\\', "/").to_ascii_lowercase()
}
