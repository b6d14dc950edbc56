//! Calls to and from C functions whose types are known only at run time.
//!
//! The caller's side sees the *values*: each argument and then the result, as C lays them out in memory. A stub
//! sees the *image*: the argument and result registers, a frame's link, and the arguments on the stack. The
//! target says which word of the values is which word of the image, and that one list serves both directions.

use smallvec::{SmallVec, smallvec};

use super::c_type::{Assignment, CType};
use super::target::c_convention;
use crate::abi::WORD;

/// The values of one call.
pub type CValues = SmallVec<[usize; 24]>;

/// What a callback stub calls: with its word of data, and the image.
pub type CallbackHandler = unsafe extern "C" fn(usize, *mut usize);

/// The type of a C function.
pub struct CSignature {
    result: CType,
    assignment: Assignment,
    /// The word at which each value starts, and then the end of the last.
    starts: Vec<usize>,
    /// The word of each signed value that is shorter than one, and the number of bits that it lacks.
    extensions: Vec<(usize, u32)>,
}

impl CSignature {
    /// The most bytes of values that a call may have, so that they fit the stack's reserve.
    const MAX_SIZE: usize = 32 << 10;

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
        Some(Self { assignment: c_convention::assign(params, &result), result, starts, extensions })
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

    /// The code of a C function of this type that calls `handler`. Where the target has `stdcall`, the function
    /// `pops` its arguments on request.
    pub fn callback_stub(&self, handler: CallbackHandler, data: usize, pops: bool) -> Vec<u8> {
        let popped = if pops { self.assignment.stack } else { 0 };
        c_convention::callback_stub(handler as usize, data, popped, &self.result)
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
        unsafe {
            std::mem::transmute::<usize, unsafe extern "C" fn(usize, *mut usize)>(stub)(
                function,
                image.as_mut_ptr(),
            )
        };
        for (&place, word) in assignment.result.iter().zip(result) {
            *word = image[place];
        }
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
