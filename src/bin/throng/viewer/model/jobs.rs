//! Opening, restarting and saving. They run beside the window, and ask before anything is lost.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use throng::Edits;

use super::{Document, Model, Notice, Viewport};
use crate::commands::{has_extension, open_scene};
use crate::output::OutputFile;
use crate::viewer::action::Mode;
use crate::viewer::engine::{Engine, World};

pub struct Job {
    pub title: &'static str,
    /// A later job has made its outcome useless.
    is_outdated: bool,
    thread: JoinHandle<Result<Outcome, String>>,
}

const OPENING: &str = "Opening";
const RESTARTING: &str = "Placing the crowds";
const COMPARING: &str = "Setting up the comparison";
const SAVING: &str = "Saving";

enum Outcome {
    Opened(Box<(Document, Engine)>),
    Restarted(Edits, Engine),
    Rivals(Engine),
    /// With the reason why the saved scene cannot start, if there is one.
    Saved(PathBuf, Edits, Option<String>),
}

pub enum Dialog {
    Help,
    Open(String),
    Save(String),
    Overwrite(PathBuf),
    Discard(Successor),
}

/// The scene that takes this one's place. With none, the viewer quits.
pub(super) type Successor = Option<Box<(Document, Engine)>>;

impl Model {
    pub(super) fn open(&mut self, name: PathBuf) {
        self.start(OPENING, move || {
            let scene = open_scene(&name).map_err(|failure| failure.to_string())?;
            let engine = Engine::start(vec![World::playing(&scene)?]);
            Ok(Outcome::Opened(Box::new((Document::new(&name, scene), engine))))
        });
    }

    pub(super) fn restart(&mut self) {
        let (scene, edits) = (self.document.edited(), self.document.edits());
        self.start(RESTARTING, move || {
            Ok(Outcome::Restarted(edits, Engine::start(vec![World::playing(&*scene()?)?])))
        });
    }

    pub(super) fn compare(&mut self) {
        let (scene, count) = (self.document.edited(), self.rival_count);
        self.start(COMPARING, move || {
            Ok(Outcome::Rivals(Engine::start(World::rivals(&*scene()?, count)?)))
        });
    }

    pub(super) fn ask_to_save(&mut self) {
        match self.dialog.take() {
            Some(Dialog::Discard(successor)) => self.after_saving = Some(successor),
            Some(Dialog::Overwrite(_)) => {}
            _ => self.after_saving = None,
        }
        let name = self.document.name.with_extension("toml");
        self.dialog = Some(Dialog::Save(name.display().to_string()));
    }

    pub(super) fn leave_for(&mut self, successor: Successor) {
        if self.document.has_unsaved_edits() {
            self.dialog = Some(Dialog::Discard(successor));
        } else {
            self.discard_for(successor);
        }
    }

    fn discard_for(&mut self, successor: Successor) {
        match successor {
            Some(opened) => self.adopt(*opened),
            None => self.is_quitting = true,
        }
    }

    /// Says yes to the dialog.
    pub(super) fn confirm(&mut self) {
        match self.dialog.take() {
            Some(Dialog::Open(name) | Dialog::Save(name)) if name.trim().is_empty() => {
                self.notice = Some(Notice::error("A file needs a name."));
            }
            Some(Dialog::Open(name)) => self.open(name.trim().into()),
            Some(Dialog::Save(name)) => {
                let path = Path::new(name.trim());
                let ending = if has_extension(path, "toml") { "" } else { "toml" };
                match path.with_added_extension(ending) {
                    path if path.exists() => self.dialog = Some(Dialog::Overwrite(path)),
                    path => self.save(path),
                }
            }
            Some(Dialog::Overwrite(path)) => self.save(path),
            Some(Dialog::Discard(successor)) => self.discard_for(successor),
            Some(Dialog::Help) | None => {}
        }
    }

    /// A file that is being written is finished first.
    pub fn has_quit(&self) -> bool {
        self.is_quitting && self.jobs.iter().all(|job| job.title != SAVING)
    }

    pub(super) fn finish_jobs(&mut self) {
        let finished: Vec<_> = self.jobs.extract_if(.., |job| job.thread.is_finished()).collect();
        for job in finished {
            let outcome =
                job.thread.join().unwrap_or_else(|_| Err(format!("{} crashed.", job.title)));
            match outcome {
                Err(why) => (self.notice, self.is_quitting) = (Some(Notice::error(why)), false),
                Ok(Outcome::Saved(path, edits, flaw)) => {
                    let saved = format!("Saved {}", path.display());
                    // A warning has to stay in sight.
                    let next = self.after_saving.take_if(|_| flaw.is_none() && !job.is_outdated);
                    self.notice = Some(match flaw {
                        Some(flaw) => {
                            Notice::error(format!("{saved}, but it cannot start: {flaw}"))
                        }
                        None => Notice::news(saved),
                    });
                    if !job.is_outdated {
                        (self.document.name, self.document.saved) = (path, edits);
                    }
                    if let Some(successor) = next {
                        self.leave_for(successor);
                    }
                }
                Ok(_) if job.is_outdated => {}
                Ok(Outcome::Opened(opened)) => self.leave_for(Some(opened)),
                Ok(Outcome::Restarted(edits, _)) if edits != self.document.edits() => {
                    self.restart()
                }
                Ok(Outcome::Restarted(_, engine)) => (self.engine, self.notice) = (engine, None),
                Ok(Outcome::Rivals(engine)) => {
                    self.rivals = (self.mode == Mode::Compare).then_some(engine);
                }
            }
        }
    }

    fn save(&mut self, path: PathBuf) {
        let (scene, edits) = (Arc::clone(&self.document.scene), self.document.edits());
        self.start(SAVING, move || {
            let scene = scene.edited(&edits, Some(&path)).map_err(|error| error.to_string())?;
            OutputFile::create(&path)
                .and_then(|file| file.fill(|file| file.write_all(scene.text().as_bytes())))
                .map_err(|failure| failure.to_string())?;
            Ok(Outcome::Saved(path, edits, scene.study().err().map(|e| e.cause().to_string())))
        });
    }

    fn adopt(&mut self, (document, engine): (Document, Engine)) {
        self.jobs.iter_mut().for_each(|job| job.is_outdated |= job.title != OPENING);
        self.scene_view = Viewport::of(document.scene.map());
        (self.document, self.engine, self.crowd, self.notice) = (document, engine, 0, None);
        self.enter(if self.mode == Mode::Compare { Mode::Compare } else { Mode::Play });
    }

    fn start(
        &mut self,
        title: &'static str,
        work: impl FnOnce() -> Result<Outcome, String> + Send + 'static,
    ) {
        self.jobs.iter_mut().for_each(|job| job.is_outdated |= job.title == title);
        self.jobs.push(Job { title, is_outdated: false, thread: thread::spawn(work) });
    }
}
