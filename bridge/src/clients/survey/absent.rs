//! Files that are not there yet. Each project has several, so the folder in which they would appear is looked at instead.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// A folder's time is coarse: a change this soon after the last may leave it as it was.
const TIME_GRAIN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Absent {
    folders: BTreeMap<OsString, NearestFolder>,
    turn: usize,
}

struct NearestFolder {
    modified: Option<SystemTime>,
    files: Vec<PathBuf>,
}

impl Absent {
    pub fn add(&mut self, file: &Path) {
        let nearest = file.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(file);
        let folder = || NearestFolder { modified: settled_time(nearest), files: Vec::new() };
        self.folders.entry(nearest.into()).or_insert_with(folder).files.push(file.to_owned());
    }

    /// Those that may have appeared. One folder is taken in turn regardless, since some file systems keep no such time.
    pub fn take_due(&mut self) -> Vec<PathBuf> {
        self.turn = (self.turn + 1) % self.folders.len().max(1);
        let mut places = 0..;
        let due = self.folders.extract_if(.., |path, folder| {
            places.next() == Some(self.turn)
                || folder.modified.is_none()
                || folder.modified != settled_time(path.as_ref())
        });
        due.flat_map(|(_, folder)| folder.files).collect()
    }
}

fn settled_time(folder: &Path) -> Option<SystemTime> {
    let modified = folder.metadata().ok()?.modified().ok()?;
    modified.elapsed().is_ok_and(|age| age > TIME_GRAIN).then_some(modified)
}

#[cfg(all(test, unix))]
mod tests {
    use std::collections::HashSet;
    use std::fs;

    use super::*;

    #[test]
    fn a_new_file_is_due_at_once_and_the_others_only_in_turn() {
        let home = tempfile::tempdir().unwrap();
        let mut absent = Absent::default();
        let files = Vec::from_iter((0..50).map(|project| home.path().join(format!("{project}/.claude/settings.json"))));
        for file in &files {
            let project = file.ancestors().nth(2).unwrap();
            fs::create_dir(project).unwrap();
            fs::File::open(project).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
            absent.add(file);
        }
        let mut look = || {
            let due = absent.take_due();
            due.iter().for_each(|file| absent.add(file));
            due
        };
        let turns = Vec::from_iter(files.iter().map(|_| look()));
        assert!(turns.iter().all(|due| due.len() == 1));
        assert_eq!(HashSet::<_>::from_iter(turns.concat()).len(), files.len());
        for file in &files[..10] {
            crate::system::files::write_private(file, b"{}").unwrap();
        }
        let due = look();
        assert!(files[..10].iter().all(|file| due.contains(file)) && due.len() <= 11, "{due:?}");
    }
}
