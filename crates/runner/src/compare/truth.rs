//! The truth of each picture in a comparison.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use alcon_boxes::{Annotation, Dataset, Error, Format, Image, ReadOptions, Role};

/// Pictures, and the true boxes of each.
#[derive(Debug)]
pub struct Truth {
    /// The pictures that have truth.
    pub pictures: Vec<PathBuf>,
    /// The others.
    pub left_out: Vec<PathBuf>,
    /// Has an image for each of `pictures`, in the same order.
    pub dataset: Dataset,
}

impl Truth {
    /// Reads `STEM_groundtruth.txt` beside each picture.
    pub fn beside(pictures: Vec<PathBuf>, reading: &ReadOptions) -> Result<Self, Error> {
        let (pictures, left_out): (Vec<_>, _) = pictures.into_iter().partition(|path| Self::file_beside(path).exists());
        let mut dataset = Dataset::new(Format::AlconTruth);
        let mut keys = HashSet::new();
        for (index, picture) in pictures.iter().enumerate() {
            let own = alcon_boxes::read(&Self::file_beside(picture), Role::Truth, reading)?;
            let mut classify = |truth: &Annotation| dataset.classes.index(own.classes.name(truth.class));
            let boxes = own.boxes().map(|truth| Annotation { class: classify(truth), ..*truth }).collect();
            // Two folders may hold pictures of one name, each with its own truth.
            let key = key_of(picture);
            let name =
                if keys.insert(key.clone()) { picture.to_string_lossy() } else { format!("{key} ({index})").into() };
            dataset.images.push(Image { boxes, ..Image::new(name) });
            dataset.notes.extend(own.notes);
        }
        Ok(Self { pictures, left_out, dataset })
    }

    /// Where [`beside`](Self::beside) looks.
    pub fn file_beside(picture: &Path) -> PathBuf {
        let mut name = picture.file_stem().unwrap_or_default().to_owned();
        name.push("_groundtruth.txt");
        picture.with_file_name(name)
    }

    /// Reads one file or folder in any format, and pairs its images with the pictures by name.
    pub fn read(path: &Path, pictures: Vec<PathBuf>, reading: &ReadOptions) -> Result<Self, Error> {
        let mut dataset = alcon_boxes::read(path, Role::Truth, reading)?;
        if dataset.is_single_image && pictures.len() == 1 {
            return Ok(Self { pictures, left_out: Vec::new(), dataset });
        }
        let by_key = dataset.images_by_key()?;
        let by_alias: HashMap<_, _> = dataset.images.iter().map(Image::alias_key).zip(0..).collect();
        let (mut paired, mut left_out, mut owners) = (Vec::new(), Vec::new(), HashMap::new());
        for picture in pictures {
            let key = key_of(&picture);
            let Some(&at) = by_key.get(key.as_str()).or(by_alias.get(key.as_str())) else {
                left_out.push(picture);
                continue;
            };
            if let Some(other) = owners.insert(at, picture.clone()) {
                let message = format!("both {} and {} pair with its image {key:?}", other.display(), picture.display());
                return Err(Error::Invalid { path: path.into(), line: None, message });
            }
            paired.push((picture, dataset.images[at].clone()));
        }
        let unused = dataset.images.len() - paired.len();
        if unused > 0 && !paired.is_empty() {
            dataset.notes.push(format!("{unused} images of the truth are not among the pictures, and are left out"));
        }
        let pictures;
        (pictures, dataset.images) = paired.into_iter().unzip();
        dataset.is_single_image = false;
        Ok(Self { pictures, left_out, dataset })
    }
}

fn key_of(picture: &Path) -> String {
    Image::new(picture.to_string_lossy()).key().to_owned()
}
