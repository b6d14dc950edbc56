//! A cache of answers about pairs of addresses. Reading takes no lock, and a new answer may push out an old one.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicUsize, fence};

use once_cell::sync::OnceCell;

const PLACES: usize = 512;

#[derive(Default)]
struct Place {
    /// Odd while the rest is being written.
    version: AtomicUsize,
    key: [AtomicUsize; 2],
    answer: AtomicUsize,
}

#[derive(Default)]
pub struct Memo(OnceCell<Box<[Place]>>);

impl Memo {
    /// What `find` has answered for the key, before or now. The key's first word is not zero.
    #[inline]
    pub fn get<E>(&self, key: [usize; 2], find: impl FnOnce() -> Result<usize, E>) -> Result<usize, E> {
        let places = self.0.get_or_init(|| (0..PLACES).map(|_| Place::default()).collect());
        let hash = (key[0] as u32 ^ (key[1] as u32).rotate_left(13)).wrapping_mul(0x9e37_79b9);
        let place = &places[(hash >> (u32::BITS - PLACES.ilog2())) as usize];

        let version = place.version.load(Acquire);
        let found = [place.key[0].load(Relaxed), place.key[1].load(Relaxed)];
        let answer = place.answer.load(Relaxed);
        fence(Acquire);
        let is_whole = version.is_multiple_of(2) && place.version.load(Relaxed) == version;
        if is_whole && found[0] == key[0] && found[1] == key[1] {
            return Ok(answer);
        }
        let answer = find()?;
        if is_whole && place.version.compare_exchange(version, version + 1, Acquire, Relaxed).is_ok() {
            fence(Release);
            place.key[0].store(key[0], Relaxed);
            place.key[1].store(key[1], Relaxed);
            place.answer.store(answer, Relaxed);
            place.version.store(version.wrapping_add(2), Release);
        }
        Ok(answer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_fight_over_places_get_their_own_answers() {
        let (memo, asked) = (Memo::default(), AtomicUsize::new(0));
        let ask = |key: [usize; 2]| {
            let find = || Ok::<_, ()>(key[0] * 7 + key[1]).inspect(|_| _ = asked.fetch_add(1, Relaxed));
            assert_eq!(memo.get(key, find), Ok(key[0] * 7 + key[1]));
        };
        (0..10).for_each(|_| ask([1, 2]));
        assert_eq!(asked.load(Relaxed), 1);
        std::thread::scope(|scope| {
            for thread in 1..4 {
                scope.spawn(move || (0..100_000).for_each(|round| ask([thread + round % 700, round % 3])));
            }
        });
    }
}
