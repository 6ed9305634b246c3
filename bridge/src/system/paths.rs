//! Where Footbridge's own files live.

use std::path::PathBuf;

use super::environment::Environment;

pub const HOME_VARIABLE: &str = "FOOTBRIDGE_HOME";

#[derive(Clone, Debug)]
pub struct Home {
    /// Holds the settings.
    pub config: PathBuf,
    /// Holds everything else, a folder for each kind.
    pub data: PathBuf,
}

impl Home {
    pub fn of(environment: &Environment) -> Self {
        match environment.variable(HOME_VARIABLE).map(|folder| environment.typed_path(folder)) {
            Some(folder) => Self { config: folder.clone(), data: folder },
            None => Self {
                config: environment.config_folder().join("footbridge"),
                data: environment.local_data_folder().join("footbridge"),
            },
        }
    }

    pub fn settings_file(&self) -> PathBuf {
        self.config.join("settings.json")
    }
}
