//! Hints that let the processor fetch memory while it does other work. They change no result.

/// The bytes in a line of the processor's cache.
const LINE: usize = 64;

/// Asks for a value that will be read soon. WebAssembly has no such instruction.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), size_of_val(value), align_of_val(value));
}

/// Asks for so many lines, from the one that a value starts in.
#[inline(always)]
pub fn prefetch_start<T: ?Sized>(value: &T, lines: usize) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), lines * LINE, LINE);
}

#[inline(always)]
fn prefetch_bytes(start: *const u8, size: usize, alignment: usize) {
    (0..size).step_by(LINE).for_each(|offset| prefetch_line(start.wrapping_add(offset)));
    if alignment < LINE && size > alignment {
        prefetch_line(start.wrapping_add(size - 1));
    }
}

#[inline(always)]
fn prefetch_line(_address: *const u8) {
    #[cfg(not(target_arch = "wasm32"))]
    branches::prefetch_read_data::<_, 0>(_address);
}
