//! `libalcon2009`: the three functions of the contest's C interface, as `include/alcon2009.h` declares them.

use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use alcon_detect::{Level, Object, Options};
use alcon_images::{MAX_PIXELS, MAX_SIDE, mask_from_pixels};
use image::{GrayImage, ImageBuffer, Luma, Pixel, Rgb};

/// A kit program calls once, and with the system's allocator a first call at level 1 takes over twice as long. This
/// serves only the library's own buffers: the host's `malloc` stays as it is.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The header's `object`.
#[repr(C)]
pub struct KitObject {
    label: c_int,
    rep: c_int,
    corners: [c_int; 4],
}

impl From<&Object> for KitObject {
    fn from(object: &Object) -> Self {
        let corners = <[u32; 4]>::from(object.bounds).map(|at| at as c_int);
        Self { label: object.label as c_int, rep: object.representative.into(), corners }
    }
}

/// Finds two kinds of object where the mask is black.
///
/// # Safety
///
/// Each pointer is null, or valid for `3 * width * height` bytes, `width * height` bytes and one `int`, in this order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn my_alg_level1(
    image: *const u8,
    mask: *const u8,
    width: c_int,
    height: c_int,
    n_object: *mut c_int,
) -> *mut KitObject {
    // SAFETY: the caller vouches for the pointers.
    let (image, mask, count) =
        unsafe { (borrow(image, width, height), borrow(mask, width, height), n_object.as_mut()) };
    answer(count, || objects(image?, Level::One, Some(&mask_from_pixels(owned(mask?)?).ok()?.pixels)))
}

/// Finds two kinds of object that lie apart on a plain ground.
///
/// # Safety
///
/// Each pointer is null, or valid for `3 * width * height` bytes and one `int`, in this order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn my_alg_level2(
    image: *const u8,
    width: c_int,
    height: c_int,
    n_object: *mut c_int,
) -> *mut KitObject {
    // SAFETY: the caller vouches for the pointers.
    let (image, count) = unsafe { (borrow(image, width, height), n_object.as_mut()) };
    answer(count, || objects(image?, Level::Two, None))
}

/// Finds any number of kinds of object, which may overlap.
///
/// # Safety
///
/// As for [`my_alg_level2`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn my_alg_level3(
    image: *const u8,
    width: c_int,
    height: c_int,
    n_object: *mut c_int,
) -> *mut KitObject {
    // SAFETY: the caller vouches for the pointers.
    let (image, count) = unsafe { (borrow(image, width, height), n_object.as_mut()) };
    answer(count, || objects(image?, Level::Three, None))
}

fn objects(image: ImageBuffer<Rgb<u8>, &[u8]>, level: Level, mask: Option<&GrayImage>) -> Option<Vec<Object>> {
    let options = Options { level: Some(level), mask, ..Options::default() };
    Some(alcon_detect::detect(&image, &options).ok()?.objects)
}

/// `None` if there is no memory for the copy.
fn owned(mask: ImageBuffer<Luma<u8>, &[u8]>) -> Option<GrayImage> {
    let mut levels = Vec::new();
    levels.try_reserve_exact(mask.len()).ok()?;
    levels.extend_from_slice(&mask);
    GrayImage::from_raw(mask.width(), mask.height(), levels)
}

/// `None` for a null pointer, or a size outside the limits.
///
/// # Safety
///
/// `samples` is null, or valid for `width * height` pixels for as long as the result lives.
unsafe fn borrow<'a, P: Pixel<Subpixel = u8>>(
    samples: *const u8,
    width: c_int,
    height: c_int,
) -> Option<ImageBuffer<P, &'a [u8]>> {
    let side = |side| u32::try_from(side).ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let (width, height) = (side(width)?, side(height)?);
    let pixels = u64::from(width) * u64::from(height);
    if samples.is_null() || pixels > MAX_PIXELS {
        return None;
    }
    let length = pixels as usize * usize::from(P::CHANNEL_COUNT);
    // SAFETY: the pointer is not null, and the caller vouches for the length.
    ImageBuffer::from_raw(width, height, unsafe { slice::from_raw_parts(samples, length) })
}

/// Runs the detector, and hands its objects over in memory from `malloc`. Any failure gives null and a count of 0.
fn answer(count: Option<&mut c_int>, detect: impl FnOnce() -> Option<Vec<Object>> + Send) -> *mut KitObject {
    let Some(count) = count else { return ptr::null_mut() };
    *count = 0;
    let Ok(Some(objects)) = catch_unwind(AssertUnwindSafe(|| on_own_threads(detect))) else { return ptr::null_mut() };
    // Kit programs may take null for a failure, so an empty result has an allocation too.
    // SAFETY: `calloc` has no preconditions.
    let array = unsafe { libc::calloc(objects.len().max(1), size_of::<KitObject>()) }.cast::<KitObject>();
    if !array.is_null() {
        for (index, object) in objects.iter().enumerate() {
            // SAFETY: the array has room for every object, and `calloc` aligns for any C type.
            unsafe { array.add(index).write(object.into()) };
        }
        *count = objects.len() as c_int;
    }
    array
}

/// No thread outlives the call, so the host may fork or unload the library afterwards.
fn on_own_threads<T: Send>(work: impl FnOnce() -> Option<T> + Send) -> Option<T> {
    let mut threads = Vec::new();
    let spawn =
        |worker: rayon::ThreadBuilder| std::thread::Builder::new().spawn(|| worker.run()).map(|t| threads.push(t));
    let pool = rayon::ThreadPoolBuilder::new().spawn_handler(spawn).build();
    let result = pool.ok().and_then(|pool| pool.install(work));
    threads.into_iter().try_for_each(|thread| thread.join()).ok().and(result)
}
