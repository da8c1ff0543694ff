use image::{DynamicImage, GrayImage, Luma, RgbaImage};

use crate::{Desk, easy};

fn tray() -> (Desk, alcon_scenes::Scene) {
    let desk = Desk::new();
    let scene = desk.scene("tray", easy(4));
    let first = scene.objects[0].bounds;
    let cutout = RgbaImage::from_fn(first.width(), first.height(), |x, y| {
        let (x, y) = (first.x1 + x, first.y1 + y);
        let [red, green, blue] = scene.image[(x, y)].0;
        image::Rgba([red, green, blue, if scene.owner(x, y) == Some(0) { 255 } else { 0 }])
    });
    cutout.save(desk.path("part.png")).unwrap();
    (desk, scene)
}

#[test]
fn each_copy_comes_with_its_pose() {
    let (desk, scene) = tray();
    let ended = desk.ok("find part.png tray.png --format json --draw found.png");
    assert!(ended.lines()[0]["prepare_seconds"].as_f64().unwrap() > 0.0);
    let (found, first) = (ended.objects(), &scene.objects[0]);
    assert_eq!(found.len(), 3);
    for copy in scene.objects.iter().filter(|copy| copy.label == first.label) {
        let hit = found
            .iter()
            .find(|hit| hit.bounds.x1.abs_diff(copy.bounds.x1) + hit.bounds.y1.abs_diff(copy.bounds.y1) < 8);
        assert_eq!(hit.and_then(|hit| hit.scale).map(f64::round), Some(1.0), "{copy:?} in {found:#?}");
    }
    assert_eq!(desk.ok("find part.png tray.png").table().len(), 4);
}

#[test]
fn a_mask_file_serves_as_alpha_does() {
    let (desk, _) = tray();
    let part = desk.picture("part.png");
    GrayImage::from_fn(part.width(), part.height(), |x, y| Luma([part[(x, y)][3]]))
        .save(desk.path("mask.png"))
        .unwrap();
    DynamicImage::from(part).into_rgb8().save(desk.path("opaque.png")).unwrap();
    assert_eq!(
        desk.ok("find opaque.png tray.png --template-mask mask.png --format json").objects(),
        desk.ok("find part.png tray.png --format json").objects()
    );
}

#[test]
fn options_narrow_the_search() {
    let (desk, _) = tray();
    let found = |options: &str| desk.ok(&format!("find part.png tray.png --format json {options}")).objects();
    assert_eq!(found("--max-count 2").len(), 2);
    let upright = found("--angle -2:2");
    assert!((1..3).contains(&upright.len()) && upright.iter().all(|hit| hit.angle.abs() < 3.0), "{upright:?}");
    desk.fails("find part.png tray.png --angle 30:-30", 2, "angle");
    desk.fails("find part.png tray.png --scale 0:1", 2, "scale");
}

#[test]
fn a_useless_template_is_named() {
    let (desk, _) = tray();
    GrayImage::from_pixel(40, 40, Luma([200])).save(desk.path("blank.png")).unwrap();
    desk.fails("find blank.png tray.png", 1, "blank.png");
    desk.fails("find tray.png part.png", 1, "larger");
}
