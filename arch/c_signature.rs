//! Calls to and from C functions whose types are known only at run time.
//!
//! The caller's side sees the *values*: each argument and then the result, as C lays them out in memory. A stub
//! sees the *image*: the argument and result registers, a frame's link, and the arguments on the stack. The
//! target says which word of the values is which word of the image, and that one list serves both directions.

use smallvec::{SmallVec, smallvec};

use super::c_type::{Assignment, CType, Piece};
use super::target::c_convention;
use crate::abi::WORD;

/// The values of one call.
pub type CValues = SmallVec<[usize; 24]>;

/// What a callback stub calls: with its word of data, and the image.
pub type CallbackHandler = unsafe extern "C" fn(usize, *mut usize);

/// A call stub, which takes the function and the image.
type Stub = unsafe extern "C" fn(usize, *mut usize);

/// The type of a C function.
pub struct CSignature {
    result: CType,
    assignment: Assignment,
    /// The word at which each value starts, and then the end of the last.
    starts: Vec<usize>,
    /// The word of each signed value that is shorter than one, and the number of bits that it lacks.
    extensions: Vec<(usize, u32)>,
    /// Each word of each argument.
    pieces: Vec<Piece>,
    /// The word of the image at which each argument starts, unless one is split over registers that are apart there.
    whole: Option<Vec<usize>>,
}

/// Where the values of a call from C are, as C lays them out in memory.
#[derive(Clone, Copy)]
pub struct CPlaces<'a> {
    base: usize,
    starts: &'a [usize],
    pub result: usize,
}

impl CPlaces<'_> {
    #[inline]
    pub fn argument(self, index: usize) -> usize {
        self.base + self.starts[index] * WORD
    }

    #[inline]
    pub fn arguments(self) -> impl Iterator<Item = usize> {
        self.starts.iter().map(move |start| self.base + start * WORD)
    }
}

impl Piece {
    /// # Safety
    /// The piece's argument is at this address.
    #[inline]
    unsafe fn read(&self, argument: usize) -> usize {
        let start = std::ptr::with_exposed_provenance::<u8>(argument + self.offset);
        // SAFETY: the caller's promise.
        unsafe {
            match (self.size, self.is_signed) {
                (WORD, _) => start.cast::<usize>().read_unaligned(),
                (size, true) if size == size_of::<i32>() => start.cast::<i32>().read_unaligned() as usize,
                (size, is_signed) => {
                    let (mut word, lacking) = (0usize, 8 * (WORD - size));
                    start.copy_to_nonoverlapping((&raw mut word).cast(), size);
                    if is_signed { ((word << lacking) as isize >> lacking) as usize } else { word }
                }
            }
        }
    }
}

impl CSignature {
    /// The most bytes of values that a call may have, so that they fit the stack's reserve.
    const MAX_SIZE: usize = 32 << 10;
    /// The most words on the stack that a small signature has.
    const SMALL_STACK: usize = 8;

    /// `None` if the values are too large.
    pub fn new(params: &[CType], result: CType) -> Option<Self> {
        let (mut starts, mut extensions, mut end) = (vec![0], Vec::new(), 0);
        for ty in params.iter().chain([&result]) {
            if let CType::Signed(size @ ..WORD) = *ty {
                extensions.push((end, 8 * (WORD - size) as u32));
            }
            end += ty.words();
            if end > Self::MAX_SIZE / WORD {
                return None;
            }
            starts.push(end);
        }
        let (assignment, mut pieces) = (c_convention::assign(params, &result), Vec::new());
        for (argument, ty) in params.iter().enumerate() {
            for offset in (0..ty.size()).step_by(WORD) {
                let (size, is_signed) = ((ty.size() - offset).min(WORD), matches!(ty, CType::Signed(_)));
                pieces.push(Piece {
                    argument,
                    offset,
                    size,
                    is_signed,
                    place: assignment.arguments[pieces.len()],
                });
            }
        }
        let start_of = |argument: usize| {
            let places = &assignment.arguments[starts[argument]..starts[argument + 1]];
            places.first().copied().filter(|_| places.windows(2).all(|pair| pair[1] == pair[0] + 1))
        };
        let is_extended = matches!(result, CType::Signed(size) if size < size_of::<i32>());
        let whole = (0..params.len()).map(start_of).collect::<Option<_>>().filter(|_| !is_extended);
        Some(Self { assignment, result, starts, extensions, pieces, whole })
    }

    /// Zeroed values, and a spare word that gives a `void` result an address.
    pub fn new_values(&self) -> CValues {
        smallvec![0; self.starts[self.starts.len() - 1] + 1]
    }

    /// The offset in bytes of an argument among the values. The result comes after the last.
    pub fn offset(&self, index: usize) -> usize {
        self.starts[index] * WORD
    }

    /// The code that [`CSignature::call`] needs.
    pub fn call_stub(&self) -> Vec<u8> {
        c_convention::call_stub(self.assignment.stack, &self.result)
    }

    /// The code for [`CSignature::call_listed`], if the target has any for this signature. Its first and last
    /// parameters must be words.
    pub fn listed_stub(&self) -> Option<Vec<u8>> {
        c_convention::listed_stub(&self.pieces, &self.assignment, self.result.size())
    }

    /// Calls `function` with two words, and between them the arguments whose addresses are in a list.
    ///
    /// # Safety
    /// `stub` is the address of a [`CSignature::listed_stub`]. The function, the arguments and the room for the result
    /// have the types of that signature.
    #[inline(always)]
    pub unsafe fn call_listed(
        stub: usize,
        function: usize,
        list: usize,
        [first, last]: [usize; 2],
        result: usize,
    ) {
        type Listed = unsafe extern "C" fn(usize, usize, usize, usize, usize);
        // SAFETY: the caller's promise.
        unsafe { std::mem::transmute::<usize, Listed>(stub)(function, list, first, last, result) }
    }

    /// The code of a C function of this type that calls `handler`. Where the target has `stdcall`, the function
    /// `pops` its arguments on request.
    pub fn callback_stub(&self, handler: CallbackHandler, data: usize, pops: bool) -> Vec<u8> {
        c_convention::callback_stub(handler as usize, data, &self.assignment, pops, &self.result)
    }

    /// Extends the short integers, as C compilers expect, and returns the arguments and the result.
    fn extended<'v>(&self, values: &'v mut CValues) -> (&'v mut [usize], &'v mut [usize]) {
        for &(word, bits) in &self.extensions {
            values[word] = ((values[word] << bits) as isize >> bits) as usize;
        }
        values.split_at_mut(self.assignment.arguments.len())
    }

    /// Calls `function` with the arguments among `values`, and stores the result there.
    ///
    /// # Safety
    /// `stub` is the address of this signature's [`CSignature::call_stub`], and the function has this type.
    pub unsafe fn call(&self, stub: usize, function: usize, values: &mut CValues) {
        let assignment = &self.assignment;
        let mut image: SmallVec<[usize; 32]> = smallvec![0; c_convention::STACK + assignment.stack];
        let (arguments, result) = self.extended(values);
        for (&place, word) in assignment.arguments.iter().zip(arguments) {
            image[place] = *word;
        }
        if let Some((place, _)) = assignment.result_address {
            image[place] = result.as_mut_ptr().expose_provenance();
        }
        // SAFETY: the caller's promise. The image has every word that the stub touches.
        unsafe { std::mem::transmute::<usize, Stub>(stub)(function, image.as_mut_ptr()) };
        for (&place, word) in assignment.result.iter().zip(result) {
            *word = image[place];
        }
    }

    /// Whether [`CSignature::call_in_place`] serves.
    pub fn is_small(&self) -> bool {
        self.assignment.stack <= Self::SMALL_STACK
    }

    /// As [`CSignature::call`], for values that already lie in memory as C has them. `address` says where each
    /// argument is, and then the result.
    ///
    /// # Safety
    /// As there, and the signature [is small](CSignature::is_small).
    #[inline]
    pub unsafe fn call_in_place(&self, stub: usize, function: usize, address: impl Fn(usize) -> usize) {
        let (assignment, size) = (&self.assignment, self.result.size());
        let mut image = [0; c_convention::STACK + Self::SMALL_STACK];
        let result = if size == 0 { 0 } else { address(self.starts.len() - 2) };
        // SAFETY: the caller's promise. The image has every word that the stub touches.
        unsafe {
            for piece in &self.pieces {
                image[piece.place] = piece.read(address(piece.argument));
            }
            if let Some((place, _)) = assignment.result_address {
                image[place] = result;
            }
            std::mem::transmute::<usize, Stub>(stub)(function, image.as_mut_ptr());
            for (&place, offset) in assignment.result.iter().zip((0..size).step_by(WORD)) {
                let target = std::ptr::with_exposed_provenance_mut::<u8>(result + offset);
                match size - offset {
                    WORD.. => target.cast::<usize>().write_unaligned(image[place]),
                    rest if rest == size_of::<u32>() => {
                        target.cast::<u32>().write_unaligned(image[place] as u32)
                    }
                    rest => target.copy_from_nonoverlapping((&raw const image[place]).cast(), rest),
                }
            }
        }
    }

    /// As [`CSignature::call_in_place`], for a signature of any size.
    ///
    /// # Safety
    /// As for [`CSignature::call`].
    #[inline]
    pub unsafe fn call_at(&self, stub: usize, function: usize, address: impl Fn(usize) -> usize) {
        // SAFETY: the caller's promise.
        unsafe {
            if self.is_small() {
                return self.call_in_place(stub, function, address);
            }
            let mut values = self.new_values();
            for (piece, word) in self.pieces.iter().zip(&mut values) {
                *word = piece.read(address(piece.argument));
            }
            self.call(stub, function, &mut values);
            if self.result != CType::Void {
                let result = std::ptr::with_exposed_provenance_mut::<u8>(address(self.starts.len() - 2));
                result.copy_from_nonoverlapping(
                    values[self.pieces.len()..].as_ptr().cast(),
                    self.result.size(),
                );
            }
        }
    }

    /// As [`CSignature::answer`], but `work` gets the values where they are. If that cannot be, `slowly` gets copies.
    ///
    /// # Safety
    /// As there.
    #[inline(always)]
    pub unsafe fn answer_in_place(
        &self,
        image: *mut usize,
        work: impl FnOnce(CPlaces<'_>),
        slowly: impl Fn(CPlaces<'_>),
    ) {
        let Some(starts) = &self.whole else {
            // SAFETY: the caller's promise.
            return unsafe { self.answer_with_copies(image, &slowly) };
        };
        // A result that is returned in registers has at most two words.
        let mut halves = [0u32; 4];
        // SAFETY: the image has each place of the assignment.
        unsafe {
            let mut result = halves.as_mut_ptr().expose_provenance();
            if let Some((passed, returned)) = self.assignment.result_address {
                result = *image.add(passed);
                *image.add(returned) = result;
            }
            work(CPlaces { base: image.expose_provenance(), starts, result });
            // A load that is wider than the store before it would stall the processor.
            let half = |index: usize| u64::from(halves.as_ptr().add(index).read_volatile());
            let word = |index: usize| match WORD {
                4 => half(index) as usize,
                _ => (half(2 * index) | half(2 * index + 1) << u32::BITS) as usize,
            };
            if let [first, rest @ ..] = &self.assignment.result[..] {
                *image.add(*first) = word(0);
                if let [second] = rest {
                    *image.add(*second) = word(1);
                }
            }
        }
    }

    /// # Safety
    /// As for [`CSignature::answer`].
    #[inline(never)]
    unsafe fn answer_with_copies(&self, image: *mut usize, work: &dyn Fn(CPlaces<'_>)) {
        let in_values = |values: &mut CValues| {
            let base = values.as_mut_ptr().expose_provenance();
            work(CPlaces { base, starts: &self.starts, result: base + self.offset(self.starts.len() - 2) });
        };
        // SAFETY: the caller's promise.
        unsafe { self.answer(image, in_values) }
    }

    /// Answers a call from C. `work` gets the arguments among the values, and stores the result there.
    ///
    /// # Safety
    /// A [`CSignature::callback_stub`] of this signature has passed `image` to its handler, which is running.
    pub unsafe fn answer(&self, image: *mut usize, work: impl FnOnce(&mut CValues)) {
        let assignment = &self.assignment;
        let mut values = self.new_values();
        // SAFETY: the image has each place of the assignment, and C has provided the memory for a result.
        unsafe {
            for (&place, word) in assignment.arguments.iter().zip(&mut values) {
                *word = *image.add(place);
            }
            work(&mut values);
            let result = &*self.extended(&mut values).1;
            for (&place, &word) in assignment.result.iter().zip(result) {
                *image.add(place) = word;
            }
            if let Some((passed, returned)) = assignment.result_address {
                let address = *image.add(passed);
                std::ptr::copy_nonoverlapping(result.as_ptr().cast(), address as *mut u8, self.result.size());
                *image.add(returned) = address;
            }
        }
    }
}
