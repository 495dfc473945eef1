//! What the engine's state needs to be copied and saved.

use std::ops::{Deref, DerefMut};

/// Memory that no result depends on. A copy starts without it, and a snapshot leaves it out.
#[derive(Debug, Default)]
pub(crate) struct Scratchpad<T>(T);

impl<T: Default> Clone for Scratchpad<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> Deref for Scratchpad<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Scratchpad<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// Serde itself stops at arrays of 32.
pub(crate) mod array {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer, const N: usize>(
        array: &[T; N],
        out: S,
    ) -> Result<S::Ok, S::Error> {
        array[..].serialize(out)
    }

    pub fn boxed<'de, T, D, const N: usize>(input: D) -> Result<Box<[T; N]>, D::Error>
    where
        T: Deserialize<'de>,
        D: Deserializer<'de>,
    {
        deserialize(input).map(Box::new)
    }

    pub fn deserialize<'de, T, D, const N: usize>(input: D) -> Result<[T; N], D::Error>
    where
        T: Deserialize<'de>,
        D: Deserializer<'de>,
    {
        Vec::deserialize(input)?
            .try_into()
            .map_err(|_| D::Error::custom("an array has the wrong length"))
    }
}

/// A value that may not be there yet.
pub(crate) mod once {
    use std::sync::OnceLock;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer>(
        once: &OnceLock<T>,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        once.get().serialize(out)
    }

    pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        input: D,
    ) -> Result<OnceLock<T>, D::Error> {
        Ok(Option::<T>::deserialize(input)?
            .map_or_else(OnceLock::new, |value: T| OnceLock::from(value)))
    }
}

/// Values that are worked out again on demand. Only their number is kept, as a byte for each, so
/// that a small file cannot ask for much memory.
pub(crate) mod caches {
    use std::sync::OnceLock;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<T, S: Serializer>(caches: &[OnceLock<T>], out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(caches.iter().map(|_| false))
    }

    pub fn deserialize<'de, T, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Vec<OnceLock<T>>, D::Error> {
        Ok(Vec::<bool>::deserialize(input)?.iter().map(|_| OnceLock::new()).collect())
    }
}
