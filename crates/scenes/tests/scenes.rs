//! The generator keeps its promises: exact truth, the level's rules, and the same scene for the same seed.

use std::collections::BTreeMap;

use alcon_scenes::{Builder, Error, Family, Ground, Layout, Level, MAX_KINDS, Scene};
use image::{Rgba, RgbaImage};

fn small(seed: u64) -> Builder {
    Scene::builder(seed).size(480, 320)
}

fn copies_by_label(scene: &Scene) -> BTreeMap<u32, usize> {
    let mut copies = BTreeMap::new();
    scene.objects.iter().for_each(|object| *copies.entry(object.label).or_default() += 1);
    copies
}

/// Whether two different objects show at neighbouring pixels.
fn has_contact(scene: &Scene) -> bool {
    let differ = |a: Option<usize>, b: Option<usize>| a.zip(b).is_some_and(|(a, b)| a != b);
    let touches = |x, y| [scene.owner(x + 1, y), scene.owner(x, y + 1)].iter().any(|&to| differ(scene.owner(x, y), to));
    scene.image.enumerate_pixels().any(|(x, y, _)| touches(x, y))
}

#[test]
fn a_box_is_the_smallest_round_the_pixels_that_differ_from_the_bare_ground() {
    for seed in 0..6 {
        let description = small(seed).level(Level::One).family(Family::Part).ground(Ground::Backlit);
        let scene = description.kinds(1).copies(1).render().unwrap();
        let dark: Vec<_> = scene.image.enumerate_pixels().filter(|(_, _, pixel)| pixel[1] < 170).collect();
        let (xs, ys) = (dark.iter().map(|at| at.0), dark.iter().map(|at| at.1));
        let seen = [xs.clone().min(), ys.clone().min(), xs.max(), ys.max()].map(Option::unwrap);
        let truth: [u32; 4] = scene.objects[0].bounds.into();
        assert!(seen.iter().zip(truth).all(|(a, b)| a.abs_diff(b) <= 1), "seed {seed}: {seen:?} {truth:?}");
    }
}

#[test]
fn every_family_follows_every_level() {
    for (seed, &family) in (0..).zip(Family::ALL) {
        for &level in Level::ALL {
            let scene = small(seed).family(family).level(level).render().unwrap();
            let (copies, case) = (copies_by_label(&scene), format!("{family:?} at {level:?}"));
            assert!(copies.values().all(|&copies| copies >= 2), "{case}");
            assert_eq!(scene.objects.iter().filter(|object| object.representative).count(), copies.len(), "{case}");
            if level == Level::Three {
                assert!(scene.objects.iter().all(|object| object.visible >= 0.5), "{case}");
            } else {
                assert_eq!(copies.len(), 2, "{case}");
                assert!(scene.objects.iter().all(|object| object.visible == 1.0) && !has_contact(&scene), "{case}");
            }
        }
    }
}

#[test]
fn a_photograph_shows_at_least_two_fifths_of_every_copy() {
    for seed in 0..24 {
        let scene = small(seed).photo(true).render().unwrap();
        assert!(!scene.objects.is_empty());
        assert!(scene.objects.iter().all(|object| object.visible >= 0.4), "seed {seed}: {:?}", scene.objects);
    }
}

#[test]
fn no_two_kinds_of_a_family_look_the_same() {
    for &family in Family::ALL {
        let scene = Scene::builder(1).family(family).kinds(MAX_KINDS).copies(1).render().unwrap();
        let artwork: Vec<_> = scene.artwork.values().collect();
        assert!((1..MAX_KINDS).all(|kind| !artwork[..kind].contains(&artwork[kind])), "{family:?}");
    }
}

#[test]
fn the_number_of_threads_does_not_change_a_scene() {
    let render_on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| small(5).photo(true).render().unwrap())
    };
    let (one, three) = (render_on(1), render_on(3));
    assert!(one.image == three.image && one.objects == three.objects);
    assert!(one.image != small(6).photo(true).render().unwrap().image);
}

#[test]
fn the_artwork_lies_where_the_pose_says() {
    let scene = small(3).level(Level::One).family(Family::Flag).render().unwrap();
    for object in &scene.objects {
        let artwork = &scene.artwork[&object.label];
        let (sin, cos) = object.angle.to_radians().sin_cos();
        // The middles of two corner stripes tell a flag from itself upside down.
        for side in [-0.33, 0.33] {
            let (x, y) = (side * f64::from(artwork.width()), side * f64::from(artwork.height()));
            let drawn = artwork[((x + x.abs() / 0.66) as u32, (y + y.abs() / 0.66) as u32)];
            let at = [object.center[0] + x * cos + y * sin, object.center[1] - x * sin + y * cos];
            let seen = scene.image[(at[0].round() as u32, at[1].round() as u32)];
            assert!((0..3).all(|channel| seen[channel].abs_diff(drawn[channel]) < 12), "{seen:?} {drawn:?}");
        }
    }
}

#[test]
fn a_crowd_touches_without_overlap() {
    let crowd = small(2).family(Family::Token).layout(Layout::Touching).total(200).object_size_px(16).damage(0.0);
    let scene = crowd.render().unwrap();
    assert_eq!(scene.objects.len(), 200);
    assert!(has_contact(&scene) && scene.objects.iter().all(|object| object.visible > 0.93));
}

#[test]
fn a_pool_gives_a_label_the_same_look_in_every_scene() {
    let mean_color = |artwork: &RgbaImage| {
        let opaque: Vec<_> = artwork.pixels().filter(|pixel| pixel[3] == 255).collect();
        [0, 1, 2].map(|channel| opaque.iter().map(|pixel| usize::from(pixel[channel])).sum::<usize>() / opaque.len())
    };
    let mut colors = BTreeMap::new();
    for seed in 0..8 {
        let scene = small(seed).level(Level::Two).family(Family::Token).pool(9, 8).render().unwrap();
        for (&label, artwork) in &scene.artwork {
            let (color, first) = (mean_color(artwork), *colors.entry(label).or_insert(mean_color(artwork)));
            assert!(label < 8 && color.iter().zip(first).all(|(a, b)| a.abs_diff(b) < 8), "{color:?} {first:?}");
        }
    }
    assert!(colors.len() > 5);
}

#[test]
fn one_offs_have_labels_of_their_own_and_the_border_cuts_on_request() {
    let scene = small(4).kinds(2).copies(3).one_offs(2).layout(Layout::Apart).cut_by_border(true).render().unwrap();
    assert_eq!(copies_by_label(&scene).into_values().collect::<Vec<_>>(), [3, 3, 1, 1]);
    assert!(scene.objects.iter().any(|object| object.visible < 0.95));
}

#[test]
fn a_cutout_keeps_its_colour_and_its_index() {
    let cutouts = [[200, 0, 0, 255], [0, 0, 200, 255]].map(|color| RgbaImage::from_pixel(40, 20, Rgba(color)));
    let scene = small(0).level(Level::One).cutouts(cutouts).render().unwrap();
    for object in &scene.objects {
        let seen = scene.image[(object.center[0] as u32, object.center[1] as u32)];
        assert_eq!(seen.0, [[200, 0, 0], [0, 0, 200]][object.label as usize]);
    }
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let refusal = |description: Builder| description.render().unwrap_err();
    assert_eq!(refusal(small(0).size(u32::MAX, 40)), Error::Size { width: u32::MAX, height: 40 });
    assert_eq!(refusal(small(0).kinds(21)), Error::TooManyKinds { wanted: 21, available: MAX_KINDS });
    assert_eq!(refusal(small(0).kinds(2).copies(usize::MAX)), Error::TooManyObjects(usize::MAX));
    assert_eq!(refusal(small(0).kinds(3).total(2)), Error::TooFewObjects { objects: 2, kinds: 3 });
    assert_eq!(refusal(small(0).total(50).object_size_px(300)), Error::Crowded(50));
    assert_eq!(refusal(small(0).size(32, 32).total(5000)), Error::Crowded(5000));
    assert_eq!(refusal(small(0).cutouts([RgbaImage::new(9, 9)])), Error::EmptyCutout(0));
    assert!(small(0).kinds(0).render().unwrap().objects.is_empty());
}
