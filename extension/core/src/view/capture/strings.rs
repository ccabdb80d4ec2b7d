//! A table of strings in one allocation, so that reading or copying a capture makes none for each.

use std::fmt;
use std::ops::Range;

use serde::de::{DeserializeSeed, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

#[derive(Debug, Clone, PartialEq)]
pub struct Strings {
    text: String,
    /// Where each begins, and where the last ends.
    bounds: Vec<u32>,
}

impl Default for Strings {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0] }
    }
}

impl Strings {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Empty if there is no such string.
    #[inline]
    pub fn get(&self, index: u32) -> &str {
        &self.text[self.span(index)]
    }

    /// Quicker than comparing what [`Self::get`] gives.
    #[inline]
    pub fn is(&self, index: u32, string: &str) -> bool {
        let span = self.span(index);
        span.len() == string.len() && self.text.as_bytes()[span] == *string.as_bytes()
    }

    #[inline]
    fn span(&self, index: u32) -> Range<usize> {
        match self.bounds.get(index as usize..) {
            Some(&[start, end, ..]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    /// Gives the new string's index.
    pub fn push(&mut self, string: &str) -> u32 {
        self.text.push_str(string);
        self.bounds.push(self.text.len() as u32);
        self.len() as u32 - 1
    }

    pub fn append(&mut self, other: &Self) {
        let start = self.text.len() as u32;
        self.text.push_str(&other.text);
        self.bounds.extend(other.bounds[1..].iter().map(|bound| start + bound));
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|index| self.get(index))
    }

    /// All of them, with nothing between.
    pub fn joined(&self) -> &str {
        &self.text
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut table = Self::default();
        strings.into_iter().for_each(|string| _ = table.push(string.as_ref()));
        table
    }
}

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut table = Self::default();
        deserializer.deserialize_seq(Appender(&mut table)).map(|()| table)
    }
}

/// Reads a list of strings, or one of them, onto the end of a table.
struct Appender<'a>(&'a mut Strings);

impl<'de> Visitor<'de> for Appender<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of strings")
    }

    fn visit_str<E: Error>(self, string: &str) -> Result<(), E> {
        self.0.push(string);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(Appender(self.0))?.is_some() {}
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Appender<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }
}
