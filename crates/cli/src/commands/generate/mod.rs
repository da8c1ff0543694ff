//! `alcon generate`.

mod files;

use std::path::PathBuf;

use alcon_boxes::write_atomically;
use alcon_scenes::{Builder, Error, Family, Ground, Layout, Level, Scene};
use anyhow::{Result, anyhow};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use rayon::prelude::*;

use self::files::{Drawn, FileFormat};
use crate::guard::Guard;
use crate::status::{Status, Usage};
use crate::table::Table;
use crate::{pictures, terminal, values};

const EXAMPLES: &str = "Examples:
  alcon generate --level 3 --count 10 -o scenes/
  alcon generate --level 3 --photo --family tablet --total 200 -o tablets/
  alcon generate --level 2 --objects cutouts/ --seed 7 -o mine/";

/// Each `--seed` has this many scenes to itself, so two seeds never share one.
const SCENES_A_SEED: u64 = 1_000_000;

/// Parses the name of one of the generator's choices, and lists them all in the help.
macro_rules! one_of {
    ($choice:ty) => {
        PossibleValuesParser::new(<$choice>::ALL.iter().map(|it| PossibleValue::new(it.name()).help(it.summary())))
            .try_map(|name| <$choice>::ALL.iter().copied().find(|it| it.name() == name).ok_or("unknown name"))
    };
}

/// Draw seeded test scenes with exact truth
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The contest level to follow
    #[arg(short, long, value_name = "N", value_parser = one_of!(Level))]
    level: Level,
    /// The same seed gives the same scenes, and another gives new artwork
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u32,
    /// How many scenes to draw
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=SCENES_A_SEED))]
    count: u64,
    /// The folder for the pictures, their truth and, at level 1, their masks
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The pictures' file format [default: png at level 1, else jpg]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    image_format: Option<FileFormat>,
    /// Also save each kind's clean, upright picture, as DIR/SCENE/LABEL.png
    #[arg(long, value_name = "DIR")]
    templates: Option<PathBuf>,
    /// How to list the scenes; json has each object's centre, angle and visible share
    #[arg(long, value_enum, ignore_case = true, default_value_t = Listing::Table)]
    format: Listing,
    #[command(flatten, next_help_heading = "Scene (what is left open is drawn from the seed)")]
    scene: SceneArgs,
}

#[derive(clap::Args)]
struct SceneArgs {
    /// A folder of your own cut-outs, with alpha as their outline; a label is a file's place in it
    #[arg(long, value_name = "DIR", conflicts_with = "family")]
    objects: Option<PathBuf>,
    /// What the objects are; several are taken in turn
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = one_of!(Family))]
    family: Vec<Family>,
    /// What they lie on; several are taken in turn
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = one_of!(Ground))]
    ground: Vec<Ground>,
    /// How they lie
    #[arg(long, value_name = "NAME", value_parser = one_of!(Layout))]
    layout: Option<Layout>,
    /// Imitate a phone's photograph: glare, tarnish, thickness, perspective and hard shadows
    #[arg(long)]
    photo: bool,
    /// Draw every scene's kinds from one pool of N, with the same labels, at scales within ±20%
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    pool: Option<u8>,
    /// The picture's size [default: 1024x683]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,
    /// The number of kinds
    #[arg(long, value_name = "N")]
    kinds: Option<usize>,
    /// The number of copies of each kind
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    copies: Option<u32>,
    /// The number of copies of all kinds together
    #[arg(long, value_name = "N", conflicts_with = "copies")]
    total: Option<usize>,
    /// The number of further objects that occur once
    #[arg(long, value_name = "N")]
    one_offs: Option<usize>,
    /// The objects' mean length in pixels
    #[arg(long, value_name = "PX", value_parser = clap::value_parser!(u32).range(8..))]
    object_size: Option<u32>,
    /// The share of copies that are stained, faded, scribbled on or torn [default: 0.4 at level 3]
    #[arg(long, value_name = "SHARE", value_parser = values::share)]
    damage: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Listing {
    Table,
    Json,
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let sides = text.split_once(['x', 'X', '×', ',']).map(|(w, h)| (w.trim().parse(), h.trim().parse()));
    match sides {
        Some((Ok(width), Ok(height))) => Ok((width, height)),
        _ => Err("expected a width and a height in pixels, as in 1600x1200"),
    }
}

pub fn run(args: Args) -> Result<Status> {
    let cutout_files = pictures::list_templates(args.scene.objects.as_slice())?;
    let base = args.base_description(&cutout_files)?;
    let mut guard = Guard::new(&cutout_files);
    args.templates.iter().chain([&args.output]).try_for_each(|folder| guard.folder(folder))?;

    let mut table = Table::new(["scene", "kinds", "objects", "ground", "layout"]);
    let progress = pictures::progress_bar(args.count as usize);
    let draw = |&number: &u64| {
        let scene = args.describe(&base, number).render().map_err(|error| explain(error, &cutout_files))?;
        args.encode(scene, number)
    };
    // A scene a thread at a time keeps the memory constant.
    for numbers in (0..args.count).collect::<Vec<_>>().chunks(rayon::current_num_threads()) {
        for drawn in numbers.par_iter().map(draw).collect::<Vec<_>>() {
            let Drawn { files, truth, table_row } = drawn?;
            for (path, _) in &files {
                guard.folder(path.parent().unwrap_or(&args.output))?;
                guard.file(path)?;
            }
            files.iter().try_for_each(|(path, bytes)| write_atomically(path, bytes))?;
            match args.format {
                Listing::Table => table.row(table_row),
                Listing::Json => progress.suspend(|| terminal::print(truth.to_json() + "\n"))?,
            }
            progress.inc(1);
        }
    }
    drop(progress);
    if args.format == Listing::Table {
        table.print()?;
    }
    Ok(Status::Done)
}

fn explain(error: Error, cutout_files: &[PathBuf]) -> anyhow::Error {
    match error {
        Error::EmptyCutout(index) => anyhow!("{}: {error}", cutout_files[index].display()),
        Error::Crowded(_) => error.into(),
        _ => Usage(error.to_string()).into(),
    }
}

impl Args {
    /// What all the scenes of the run have in common.
    fn base_description(&self, cutout_files: &[PathBuf]) -> Result<Builder> {
        let scene = &self.scene;
        let cutouts = cutout_files.iter().map(|path| alcon_images::load_rgba(path)).collect::<Result<Vec<_>, _>>()?;
        let mut base = Scene::builder(0).level(self.level).photo(scene.photo);
        base = given(base, Some(cutouts).filter(|cutouts| !cutouts.is_empty()), Builder::cutouts);
        base = given(base, scene.pool, |base, kinds| base.pool(self.seed.into(), kinds.into()));
        base = given(base, scene.layout, Builder::layout);
        base = given(base, scene.size, |base, (width, height)| base.size(width, height));
        base = given(base, scene.kinds, Builder::kinds);
        base = given(base, scene.copies, |base, copies| base.copies(copies as usize));
        base = given(base, scene.total, Builder::total);
        base = given(base, scene.one_offs, Builder::one_offs);
        base = given(base, scene.object_size, Builder::object_size_px);
        Ok(given(base, scene.damage, |base, share| base.damage(share as f32)))
    }

    /// Families come in turn and not by chance, so that a batch has each equally often.
    fn describe(&self, base: &Builder, number: u64) -> Builder {
        let SceneArgs { family, ground, photo, pool, .. } = &self.scene;
        let (families, first) = match family.as_slice() {
            [] if pool.is_some() => (&[][..], 0),
            [] => (if *photo { Family::PHOTO } else { Family::CONTEST }, self.seed.into()),
            chosen => (chosen, 0),
        };
        let description = base.clone().seed(u64::from(self.seed) * SCENES_A_SEED + number);
        let description = given(description, in_turn(families, first + number), Builder::family);
        given(description, in_turn(ground, number), Builder::ground)
    }
}

fn given<T>(description: Builder, value: Option<T>, set: impl FnOnce(Builder, T) -> Builder) -> Builder {
    match value {
        Some(value) => set(description, value),
        None => description,
    }
}

fn in_turn<T: Copy>(choices: &[T], turn: u64) -> Option<T> {
    turn.checked_rem(choices.len() as u64).map(|index| choices[index as usize])
}
