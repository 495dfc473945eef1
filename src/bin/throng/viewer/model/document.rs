//! A scene as it was opened, and the edits to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use throng::{Edits, Scene};

use super::painting::Painting;

pub struct Document {
    /// A built-in scene's name, or a path.
    pub name: PathBuf,
    pub scene: Arc<Scene>,
    pub painting: Painting,
    /// The factors on the count, speed and radius.
    pub scale: [f64; 3],
    pub(super) saved: Edits,
}

impl Document {
    pub fn new(name: &Path, scene: Scene) -> Self {
        Self {
            name: name.to_owned(),
            scene: Arc::new(scene),
            painting: Painting::default(),
            scale: [1.0; 3],
            saved: Edits::default(),
        }
    }

    pub fn edits(&self) -> Edits {
        let [count, speed, radius] = self.scale;
        Edits { patches: self.painting.patches().to_vec(), count, speed, radius }
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.edits() != self.saved
    }

    /// Returns a call that makes the scene with its edits, which can take seconds.
    pub(super) fn edited(&self) -> impl FnOnce() -> Result<Arc<Scene>, String> + use<> {
        let (scene, edits) = (Arc::clone(&self.scene), self.edits());
        move || match edits == Edits::default() {
            true => Ok(scene),
            false => scene.edited(&edits, None).map(Arc::new).map_err(|e| e.cause().to_string()),
        }
    }
}
