//! The commands, through the real program.

#[cfg(unix)]
mod c_library;
#[cfg(unix)]
mod compare;
mod counting;
mod detect;
mod find;
mod generate;
mod help;
#[cfg(unix)]
mod isolation;
mod kit;
mod outputs;
mod pascalvoc;
mod score;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use alcon_scenes::{Builder, Family, Level, Scene};
use serde_json::Value;

/// Two kinds with three copies each, apart on white.
fn easy(seed: u64) -> Builder {
    Scene::builder(seed).level(Level::Two).family(Family::Card).size(640, 480).kinds(2).copies(3)
}

/// A temporary folder in which the program runs.
struct Desk(tempfile::TempDir);

/// How the program ended.
#[derive(Debug)]
struct Ended {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// The folders that lead to it are created.
    fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn picture(&self, name: &str) -> image::RgbaImage {
        alcon_images::load_rgba(&self.path(name)).unwrap()
    }

    fn files_in(&self, folder: &str) -> Vec<String> {
        let names = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().file_name().into_string());
        let mut names: Vec<_> = names.map(Result::unwrap).collect();
        names.sort();
        names
    }

    /// Saves `STEM.png` and its truth.
    fn scene(&self, stem: &str, builder: Builder) -> Scene {
        let scene = builder.render().unwrap();
        scene.image.save(self.path(&format!("{stem}.png"))).unwrap();
        let line = |object: &alcon_boxes::Object| {
            let [x1, y1, x2, y2] = object.bounds.into();
            format!("{x1} {y1} {x2} {y2} {}\n", object.label)
        };
        let lines: String = scene.objects.iter().map(line).collect();
        self.write(&format!("{stem}_groundtruth.txt"), format!("{}\n{lines}", scene.objects.len()));
        scene
    }

    /// `line` is split into words as a shell would split it.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_alcon"));
        command.current_dir(self.0.path()).args(shlex::split(line).unwrap());
        command
    }

    fn run(&self, line: &str) -> Ended {
        self.command(line).output().unwrap().into()
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Ended {
        let ended = self.run(line);
        assert_eq!(ended.status, 0, "{line}: {ended:#?}");
        ended
    }

    /// The program must end with this status and say these words.
    #[track_caller]
    fn fails(&self, line: &str, status: i32, words: &str) -> Ended {
        let ended = self.run(line);
        assert!(ended.status == status && ended.stderr.contains(words), "{line}: {ended:#?}");
        ended
    }
}

impl From<std::process::Output> for Ended {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }
}

impl Ended {
    fn lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The objects of the only picture.
    fn objects(&self) -> Vec<alcon_boxes::Object> {
        let line: Value = serde_json::from_str(&self.stdout).unwrap();
        serde_json::from_value(line["objects"].clone()).unwrap()
    }

    /// The words of each line of a table.
    fn table(&self) -> Vec<Vec<&str>> {
        self.stdout.lines().map(|line| line.split_whitespace().collect()).collect()
    }
}
