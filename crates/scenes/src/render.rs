//! Makes a scene: settle what the caller left open, lay the copies out, paint them, and take the picture.

use crate::builder::Builder;
use crate::camera::{Camera, recompress};
use crate::cast::Cast;
use crate::compose::compose;
use crate::dice::Dice;
use crate::geometry::{Area, Point, Pose, Tilt};
use crate::ground::Surface;
use crate::layout::{Piece, Table, arrange};
use crate::light::{Light, shade};
use crate::sprite::Sprite;
use crate::wear::{Ageing, Wear};
use crate::{Error, Family, Ground, Layout, Level, MAX_PIXELS, SIDES_PX, Scene, truth};

/// The size for which the artwork's own sizes are chosen.
const USUAL_SIZE: (u32, u32) = (1024, 683);
/// Beyond this zoom the artwork is enlarged and not drawn larger, which bounds its memory.
const SHARPEST_ZOOM: f32 = 4.0;
/// Objects shorter than this are specks.
const SHORTEST_PX: f32 = 6.0;

pub(crate) fn render(wanted: &Builder) -> Result<Scene, Error> {
    let (width, height) = check(wanted)?;
    let (level, mut dice) = (wanted.level.unwrap_or(Level::Three), Dice::new(wanted.seed));
    let cast = Cast::choose(wanted, level, &mut dice.fork())?;
    let set = Set::choose(wanted, level, cast.family, Point::new(width as f32, height as f32), &mut dice.fork());

    let mut zoom = first_zoom(wanted, &cast, &set, &mut dice.fork())?;
    for attempt in 0.. {
        let sprites = set.sprites(&cast, zoom.min(SHARPEST_ZOOM))?;
        let mut pieces = set.pieces(&cast, &sprites, (zoom / SHARPEST_ZOOM).max(1.0), &mut dice);
        if arrange(&mut pieces, set.layout, set.table, &mut dice) {
            let composition = compose(width as usize, height as usize, &set.surface, &pieces, &set.light);
            let image = set.camera.shoot(&composition.colors, width as usize, height as usize);
            let (objects, owners) = truth::measure(&pieces, composition, width);
            let upright = |sprite: &Sprite| {
                let lamp = set.light.in_artwork(Point::new(1.0, 0.0));
                sprite.picture(|texel| shade(texel.color(), texel, sprite.finish.gloss, lamp))
            };
            return Ok(Scene {
                image: wanted.jpeg_quality.map(|quality| recompress(&image, quality)).unwrap_or(image),
                objects,
                artwork: cast
                    .roles
                    .iter()
                    .zip(&sprites)
                    .map(|(role, sprite)| (role.0 as u32, upright(sprite)))
                    .collect(),
                family: cast.family,
                ground: set.ground,
                layout: set.layout,
                owners,
            });
        }
        match wanted.object_size_px {
            Some(_) if attempt == 3 => break,
            Some(_) => {}
            None => zoom *= 0.94,
        }
    }
    Err(Error::Crowded(cast.objects()))
}

fn check(wanted: &Builder) -> Result<(u32, u32), Error> {
    let (width, height) = wanted.size.unwrap_or(USUAL_SIZE);
    if !SIDES_PX.contains(&width) || !SIDES_PX.contains(&height) || width * height > MAX_PIXELS {
        return Err(Error::Size { width, height });
    }
    let mut cutouts = wanted.cutouts.as_deref().unwrap_or_default().iter();
    match cutouts.position(|cutout| cutout.pixels().all(|pixel| pixel[3] < 128)) {
        Some(index) => Err(Error::EmptyCutout(index)),
        None => Ok((width, height)),
    }
}

/// The zoom to try first. Objects grow with the picture, and shrink when they are many or would not fit.
fn first_zoom(wanted: &Builder, cast: &Cast, set: &Set, dice: &mut Dice) -> Result<f32, Error> {
    let sprites = set.sprites(cast, 1.0)?;
    let floor = set.table.floor.size();
    let covered: f32 = sprites.iter().zip(&cast.roles).map(|(sprite, role)| sprite.area * role.1 as f32).sum();
    let filling = |share: f32| (share * floor.x * floor.y / covered).sqrt();
    let longest = sprites.iter().map(Sprite::length).fold(0.0, f32::max);
    if let Some(length_px) = wanted.object_size_px {
        let zoom = length_px as f32 * sprites.len() as f32 / sprites.iter().map(Sprite::length).sum::<f32>();
        let hopeless = zoom > filling(2.0) || zoom * longest > floor.length();
        return if hopeless { Err(Error::Crowded(cast.objects())) } else { Ok(zoom) };
    }
    let picture = set.table.tilt.origin * 2.0;
    let usual = (picture.x * picture.y / (USUAL_SIZE.0 * USUAL_SIZE.1) as f32).sqrt();
    let distance = if wanted.pool.is_some() { 0.8 * dice.between(0.8, 1.2) } else { 1.0 };
    let most_cover = match set.layout {
        Layout::Heap => 0.7,
        Layout::Apart | Layout::Touching | Layout::Rows => 0.4,
    };
    // Beyond two dozen, more objects mean a camera farther away; small things come in greater numbers.
    let crowd = (24.0 / cast.objects() as f32).sqrt().max(filling(0.2) / usual).min(1.0);
    Ok((usual * distance * crowd).min(filling(most_cover)).min(0.9 * floor.x.min(floor.y) / longest))
}

/// Everything about a scene but its objects.
struct Set {
    ground: Ground,
    surface: Surface,
    layout: Layout,
    table: Table,
    ageing: Ageing,
    light: Light,
    camera: Camera,
}

impl Set {
    fn choose(wanted: &Builder, level: Level, family: Family, size: Point, dice: &mut Dice) -> Self {
        let (photo, free_photo) = (wanted.photo, wanted.photo && level == Level::Three);
        let is_pasted = level == Level::One && !photo;
        let ground = wanted.ground.unwrap_or(dice.fork().pick(usual_grounds(level, family, photo)));
        let layout = wanted.layout.unwrap_or(dice.fork().pick(usual_layouts(level, family, photo)));
        let picture = Area { min: Point::default(), max: size - Point::new(1.0, 1.0) };
        let surface = Surface::new(ground, picture, &mut dice.fork());
        let is_lit_from_above = ground != Ground::Backlit;

        let strongest = if photo && is_lit_from_above { 0.4 } else { 0.04 * f32::from(!is_pasted) };
        let ratio = wanted.perspective.unwrap_or(1.0 + strongest * dice.between(0.0, 1.0).powi(2));
        // The scale goes as the nearness to the power 1.5.
        let (nearness, towards) = (ratio.powf(1.0 / 1.5), dice.direction());
        let extent = (towards.x.abs() * size.x + towards.y.abs() * size.y) / 2.0;
        let tilt = Tilt { origin: picture.center(), slope: towards * ((nearness - 1.0) / (nearness + 1.0) / extent) };
        let cut = wanted.cut_by_border.unwrap_or(dice.chance(0.25) && free_photo);
        let overhang = cut && !matches!(ground, Ground::Tray | Ground::Edge) && layout != Layout::Rows;

        let mut camera = match (is_pasted, photo && is_lit_from_above) {
            (true, _) => Camera::perfect(&mut dice.fork()),
            (false, false) => Camera::on_stand(&mut dice.fork()),
            (false, true) => Camera::in_hand(&mut dice.fork()),
        };
        camera.blur_sigma_px = wanted.blur_sigma_px.unwrap_or(camera.blur_sigma_px);
        camera.noise_sigma_grey = wanted.noise_sigma_grey.unwrap_or(camera.noise_sigma_grey);
        let mut light = Light::new(photo, !is_pasted && is_lit_from_above, size.length(), dice);
        light.shadow = wanted.shadow.unwrap_or(light.shadow);
        let damaged = wanted.damage.unwrap_or(if level == Level::Three && !photo { 0.4 } else { 0.0 });
        Self {
            ground,
            layout,
            table: Table { tilt, floor: surface.floor(), overhang, turned: !wanted.upright },
            surface,
            ageing: Ageing { tinted: !is_pasted, textured: photo, damaged },
            light,
            camera,
        }
    }

    fn sprites(&self, cast: &Cast, zoom: f32) -> Result<Vec<Sprite>, Error> {
        let sprites: Option<Vec<Sprite>> = cast.sprites(zoom, self.light.softness).into_iter().collect();
        let can_be_seen = |sprites: &Vec<Sprite>| sprites.iter().all(|sprite| sprite.length() >= SHORTEST_PX);
        sprites.filter(can_be_seen).ok_or(Error::Crowded(cast.objects()))
    }

    /// Every copy, in the order of depth and without a place yet.
    fn pieces<'a>(&self, cast: &Cast, sprites: &'a [Sprite], scale: f32, dice: &mut Dice) -> Vec<Piece<'a>> {
        let copies =
            cast.roles.iter().zip(sprites).flat_map(|(&(label, copies), sprite)| vec![(label, sprite); copies]);
        let piece = |(label, sprite): (usize, &'a Sprite), dice: &mut Dice| {
            let askew = if self.light.real { sprite.finish.askew } else { 0.0 };
            let scale = Point::new(1.0 + dice.spread(askew), 1.0 + dice.spread(askew)) * scale;
            let pose = Pose { tilt: self.table.tilt, center: Point::default(), axis: Point::new(1.0, 0.0), scale };
            Piece { label: label as u32, sprite, pose, wear: Wear::new(sprite, self.ageing, dice) }
        };
        dice.shuffled(copies).into_iter().map(|copy| piece(copy, dice)).collect()
    }
}

fn usual_grounds(level: Level, family: Family, photo: bool) -> &'static [Ground] {
    use Ground::*;
    match (photo, family) {
        (true, Family::Part) => &[Backlit],
        (true, Family::Tablet | Family::Capsule) => &[Tray, Tray, Dark, Wood, Cloth],
        (true, _) => &[White, White, Wood, Cloth, Dark, Speckled, Tray, Edge],
        (false, _) if level == Level::One => &[Wood, Cloth, Mottled, Landscape],
        (false, _) => &[White],
    }
}

fn usual_layouts(level: Level, family: Family, photo: bool) -> &'static [Layout] {
    use Layout::*;
    match (level, family) {
        (Level::One | Level::Two, _) => &[Apart],
        _ if !photo => &[Heap],
        (_, Family::Tablet | Family::Capsule | Family::Sweet | Family::Letter) => {
            &[Touching, Touching, Touching, Apart, Rows]
        }
        (_, Family::Part) => &[Heap],
        _ => &[Touching, Touching, Apart, Rows, Heap],
    }
}
