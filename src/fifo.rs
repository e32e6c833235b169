//! A first-in, first-out queue from which any entry can be cancelled cheaply.

use serde::{Deserialize, Serialize};

use std::collections::VecDeque;

/// Keys increase along the queue, so an entry is found by binary search. A removed entry leaves a
/// gap, and gaps are swept out once they outnumber the entries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fifo<K, T> {
    slots: VecDeque<(K, Option<T>)>,
    len: usize,
}

impl<K, T> Default for Fifo<K, T> {
    fn default() -> Self {
        Self { slots: VecDeque::new(), len: 0 }
    }
}

impl<K: Ord + Copy, T> Fifo<K, T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds an entry whose key is the greatest so far.
    pub fn push(&mut self, key: K, value: T) {
        self.slots.push_back((key, Some(value)));
        self.len = self.len.saturating_add(1);
    }

    pub fn first_key(&self) -> Option<K> {
        self.slots.front().map(|(key, _)| *key)
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&T> {
        let index = if self.first_key() == Some(key) {
            0
        } else {
            self.slots.binary_search_by_key(&key, |(key, _)| *key).ok()?
        };
        self.slots[index].1.as_ref()
    }

    pub fn pop(&mut self) -> Option<(K, T)> {
        let (key, value) = self.slots.pop_front()?;
        self.len = self.len.saturating_sub(1);
        while self.slots.front().is_some_and(|(_, value)| value.is_none()) {
            self.slots.pop_front();
        }
        Some((key, value?))
    }

    pub fn remove(&mut self, key: K) -> Option<T> {
        if self.first_key() == Some(key) {
            return self.pop().map(|(_, value)| value);
        }
        let index = self.slots.binary_search_by_key(&key, |(key, _)| *key).ok()?;
        let value = self.slots[index].1.take()?;
        self.len = self.len.saturating_sub(1);
        if self.slots.len() > 2 * self.len + 16 {
            self.slots.retain(|(_, value)| value.is_some());
        }
        Some(value)
    }

    /// Removes the entries whose keys are `key` or greater, and their gaps.
    pub fn take_from(&mut self, key: K) -> Vec<(K, T)> {
        let start = self.slots.partition_point(|(other, _)| *other < key);
        let taken: Vec<_> = self.slots.drain(start..).filter_map(|(key, value)| Some((key, value?))).collect();
        self.len -= taken.len();
        taken
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().filter_map(|(_, value)| value.as_ref())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().filter_map(|(_, value)| value.as_mut())
    }

    pub fn entries(&self) -> impl Iterator<Item = (K, &T)> {
        self.slots.iter().filter_map(|(key, value)| Some((*key, value.as_ref()?)))
    }

    /// A copy of the first `len` entries.
    pub fn front(&self, len: usize) -> Self
    where
        T: Clone,
    {
        let mut slots = VecDeque::with_capacity(len.min(self.len));
        slots.extend(self.slots.iter().filter(|(_, value)| value.is_some()).take(len).cloned());
        Self { len: slots.len(), slots }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removal_anywhere_keeps_the_order_of_the_rest() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut fifo, mut model) = (Fifo::default(), Vec::new());
        for key in 0..500 {
            fifo.push(key, key);
            model.push(key);
        }
        for _ in 0..900 {
            let key = rng.i32(0..500);
            let expected = model.iter().position(|&k| k == key).map(|at| model.remove(at));
            assert_eq!(fifo.remove(key), expected);
            assert_eq!(fifo.len(), model.len());
        }
        let drained: Vec<_> = std::iter::from_fn(|| fifo.pop()).map(|(_, value)| value).collect();
        assert_eq!(drained, model);
    }
}
