//! Stable sorting that is cheap to download. The standard sort is compiled anew for each comparison, at several
//! kilobytes each, so the page sorts indices with one copy of it.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if cfg!(target_arch = "wasm32") {
            swaps(self.len(), &|a, b| compare(&self[a], &self[b]))
                .into_iter()
                .enumerate()
                .for_each(|(a, b)| self.swap(a, b));
        } else {
            self.sort_by(compare);
        }
    }
}

/// What to swap with each place in turn, to sort so many items.
#[inline(never)]
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut wanted: Vec<usize> = (0..count).collect();
    let (mut place_of, mut item_at) = (wanted.clone(), wanted.clone());
    wanted.sort_by(|&a, &b| compare(a, b));
    for (place, slot) in wanted.iter_mut().enumerate() {
        let (from, displaced) = (place_of[*slot], item_at[place]);
        (item_at[from], place_of[displaced], *slot) = (displaced, from, from);
    }
    wanted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_swaps_sort_as_the_standard_stable_sort_does() {
        let items: Vec<(u32, u32)> = (0..200).map(|index| (index * index * 31 % 17, index)).collect();
        let (mut swapped, mut wanted) = (items.clone(), items.clone());
        swaps(200, &|a, b| items[a].0.cmp(&items[b].0)).into_iter().enumerate().for_each(|(a, b)| swapped.swap(a, b));
        wanted.sort_by_key(|item| item.0);
        assert_eq!(swapped, wanted);
    }
}
