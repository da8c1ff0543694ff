//! The files of one scene.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use alcon_boxes::{Dataset, Export, Format, Record};
use alcon_scenes::{Level, Scene};
use anyhow::{Context, Result};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};
use image::{DynamicImage, ImageFormat};

use super::Args;

const JPEG_QUALITY: u8 = 90;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum FileFormat {
    Png,
    #[value(alias = "jpeg")]
    Jpg,
    /// With PGM masks, as the contest's kit reads them
    Ppm,
}

/// A scene, ready to be saved.
pub struct Drawn {
    /// Each file's path and contents.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    pub truth: Record,
    pub table_row: [String; 5],
}

impl Args {
    pub(super) fn encode(&self, scene: Scene, number: u64) -> Result<Drawn> {
        let stem = format!("{}-L{}-s{}-{number:03}", scene.family.name(), self.level.name(), self.seed);
        let usual_format = if self.level == Level::One { FileFormat::Png } else { FileFormat::Jpg };
        let (extension, mask_extension) = match self.image_format.unwrap_or(usual_format) {
            FileFormat::Png => ("png", "png"),
            FileFormat::Jpg => ("jpg", "png"),
            FileFormat::Ppm => ("ppm", "pgm"),
        };
        let path = |suffix: &str| self.output.join(format!("{stem}{suffix}"));
        let picture_path = path(&format!(".{extension}"));
        let (image, (width, height)) = (picture_path.display().to_string(), Some(scene.image.dimensions()).unzip());
        let [kinds, objects] = [scene.artwork.len(), scene.objects.len()].map(|count| count.to_string());
        let table_row = [image.clone(), kinds, objects, scene.ground.name().into(), scene.layout.name().into()];
        let truth = Record { image, width, height, objects: scene.objects.clone(), ..Record::default() };
        let export = Export::new(&Dataset::from_records([&truth]), Format::AlconTruth)?;
        let truth_file = (path("_groundtruth.txt"), export.text().unwrap_or_default().into());

        let mask = (self.level == Level::One).then(|| (path(&format!("_mask.{mask_extension}")), scene.mask().into()));
        let mut pictures = vec![(picture_path, DynamicImage::from(scene.image))];
        pictures.extend(mask);
        if let Some(folder) = &self.templates {
            let file = |label: u32| folder.join(&stem).join(format!("{label}.png"));
            pictures.extend(scene.artwork.into_iter().map(|(label, artwork)| (file(label), artwork.into())));
        }
        let encoded = |(path, picture): (PathBuf, DynamicImage)| {
            let bytes = encode_picture(&picture, &path).with_context(|| format!("cannot write {}", path.display()))?;
            Ok((path, bytes))
        };
        let files = pictures.into_iter().map(encoded).chain([Ok(truth_file)]).collect::<Result<_>>()?;
        Ok(Drawn { files, truth, table_row })
    }
}

/// Unlike a result picture, a scene carries no mark: it is meant to be read again.
fn encode_picture(picture: &DynamicImage, path: &Path) -> image::ImageResult<Vec<u8>> {
    let mut bytes = Vec::new();
    match ImageFormat::from_path(path)? {
        ImageFormat::Jpeg => picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?,
        ImageFormat::Pnm => {
            let subtype = if picture.color().has_color() { PnmSubtype::Pixmap } else { PnmSubtype::Graymap };
            picture.write_with_encoder(PnmEncoder::new(&mut bytes).with_subtype(subtype(SampleEncoding::Binary)))?;
        }
        format => picture.write_to(Cursor::new(&mut bytes), format)?,
    }
    Ok(bytes)
}
