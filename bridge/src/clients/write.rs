//! Replacing several of other people's files: all of them, or none.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use atomic_write_file::AtomicWriteFile;

use super::edit::digest;
use crate::problem::Problem;
use crate::store::files;
use crate::store::paths::Home;

const BACKUPS_KEPT: usize = 5;
/// Claude Code itself takes over a lock of about this age.
const LOCK_ABANDONED_AFTER: Duration = Duration::from_secs(14);
const LOCK_PATIENCE: Duration = Duration::from_secs(17);

/// `None` stands for no file.
pub struct Replacement {
    pub path: PathBuf,
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
    /// The outermost of the file and its folders that exists only for Footbridge's sake.
    pub created: Option<PathBuf>,
}

impl Replacement {
    /// Nobody has changed the file since it was read.
    pub fn is_current(&self) -> bool {
        fs::read(&self.path).ok() == self.old
    }

    fn set(&self, contents: Option<&[u8]>) -> io::Result<()> {
        let Some(contents) = contents else {
            let removed = fs::remove_file(&self.path);
            let is_ours = |folder: &&Path| self.created.as_ref().is_some_and(|created| folder.starts_with(created));
            // A folder that has since got other files stays.
            let _ = self.path.ancestors().skip(1).take_while(is_ours).try_for_each(fs::remove_dir);
            return removed;
        };
        self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
        #[cfg_attr(not(unix), allow(unused_mut))]
        let mut options = AtomicWriteFile::options();
        // For a new file only: an existing one keeps its mode and owner.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.open(&self.path)?;
        file.write_all(contents)?;
        file.commit()
    }
}

/// Makes the replacements, then runs `finish`. If anything fails, the files are put back.
pub fn replace_all(
    home: &Home,
    replacements: &[Replacement],
    finish: impl FnOnce() -> Result<(), Problem>,
) -> Result<(), Problem> {
    replacements.iter().try_for_each(|replacement| back_up(home, replacement))?;
    let mut made = Vec::new();
    let outcome = replacements.iter().try_for_each(|replacement| {
        let outcome = replacement.set(replacement.new.as_deref());
        outcome.map(|()| made.push(replacement)).map_err(|error| Problem::file_unwritable(&replacement.path, error))
    });
    outcome.and_then(|()| finish()).map_err(|mut problem| {
        for stuck in made.iter().rev().filter(|made| made.set(made.old.as_deref()).is_err()) {
            let (path, backups) = (stuck.path.display(), backups_of(home, &stuck.path));
            problem.next_step += &format!(" {path} was changed already; its backups are in {}.", backups.display());
        }
        problem
    })
}

fn backups_of(home: &Home, path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    home.data.join("backups").join(format!("{}-{}", name.trim_start_matches('.'), digest(&path.to_string_lossy())))
}

fn back_up(home: &Home, replacement: &Replacement) -> Result<(), Problem> {
    let Some(old) = &replacement.old else { return Ok(()) };
    let folder = backups_of(home, &replacement.path);
    let names = fs::read_dir(&folder).into_iter().flatten().flatten().map(|backup| backup.file_name());
    let mut numbers: Vec<u32> = names.filter_map(|name| name.to_str()?.strip_suffix(".bak")?.parse().ok()).collect();
    numbers.sort_unstable();
    let numbered = |number: u32| folder.join(format!("{number}.bak"));
    let backup = numbered(numbers.last().map_or(1, |last| last.saturating_add(1)));
    files::write_private(&backup, old).map_err(|error| Problem::file_unwritable(&backup, error))?;
    numbers.iter().rev().skip(BACKUPS_KEPT - 1).for_each(|number| drop(fs::remove_file(numbered(*number))));
    Ok(())
}

/// The lock that Claude Code takes to change its own state: a folder beside the file.
pub struct ClientLock(PathBuf);

impl ClientLock {
    pub fn take(file: &Path) -> Result<Self, Problem> {
        let lock = file.with_added_extension("lock");
        let unwritable = |error| Problem::file_unwritable(file, error);
        file.parent().map_or(Ok(()), fs::create_dir_all).map_err(unwritable)?;
        let deadline = Instant::now() + LOCK_PATIENCE;
        loop {
            match fs::create_dir(&lock) {
                Ok(()) => return Ok(Self(lock)),
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(unwritable(error)),
                Err(_) if Instant::now() > deadline => return Err(Problem::file_busy(file)),
                Err(_) if is_abandoned(&lock) && fs::remove_dir(&lock).is_ok() => {}
                Err(_) => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }
}

impl Drop for ClientLock {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}

fn is_abandoned(lock: &Path) -> bool {
    let touched = fs::metadata(lock).and_then(|metadata| metadata.modified());
    touched.is_ok_and(|touched| touched + LOCK_ABANDONED_AFTER < SystemTime::now())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn when_a_later_file_cannot_be_written_the_earlier_ones_are_put_back() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |path: &str| scratch.path().join(path);
        let home = Home { config: at("own"), data: at("own") };
        fs::write(at("first"), "old").unwrap();
        let new = Some(b"new".to_vec());
        let replacements = [
            Replacement { path: at("first"), old: Some(b"old".into()), new: new.clone(), created: None },
            Replacement { path: at("made/second"), old: None, new: new.clone(), created: Some(at("made")) },
            Replacement { path: at("first/third"), old: None, new, created: None },
        ];
        assert!(replace_all(&home, &replacements, || Ok(())).unwrap_err().sentence.contains("third"));
        assert_eq!(fs::read(at("first")).unwrap(), b"old");
        assert!(!at("made").exists());
    }
}
