//! Numbers for the classes, in the formats that have no names.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::text::on_one_line;
use crate::wording::quoted;
use crate::{Dataset, Error, Names, listed, natural_order};

/// What an exported label's name starts with.
pub const KIND: &str = "kind";
/// A list of names has a line for every number up to the highest, so beyond this the classes are numbered anew.
const MAX_KEPT_KIND: u32 = 100_000;

pub struct Numbering {
    /// By class.
    pub numbers: Vec<u32>,
    /// By number; empty if the classes are their own numbers.
    names: BTreeMap<u32, String>,
}

impl Numbering {
    pub fn new(dataset: &Dataset, classes: &[String], given: Option<&Names>) -> Result<Self, Error> {
        if let Some(numbers) = own_numbers(classes, "") {
            return Ok(Self { numbers, names: BTreeMap::new() });
        }
        if let Some(given) = given {
            return Self::from_names(dataset, classes, given);
        }
        let kinds = own_numbers(classes, KIND).filter(|numbers| numbers.iter().all(|&kind| kind <= MAX_KEPT_KIND));
        let numbers = kinds.unwrap_or_else(|| {
            let key = |class: usize| dataset.classes.id(class as u32).unwrap_or(&classes[class]);
            let mut order: Vec<usize> = (0..classes.len()).collect();
            order.sort_by(|&a, &b| natural_order(key(a), key(b)));
            let mut numbers = vec![0; classes.len()];
            (0..).zip(order).for_each(|(number, class)| numbers[class] = number);
            numbers
        });
        Ok(Self { names: numbers.iter().copied().zip(classes.iter().cloned()).collect(), numbers })
    }

    fn from_names(dataset: &Dataset, classes: &[String], given: &Names) -> Result<Self, Error> {
        let by_name: FxHashMap<&str, u32> = given.iter().map(|(number, name)| (name, number)).collect();
        let numbers: Vec<_> = classes.iter().map(|name| by_name.get(name.as_str()).copied()).collect();
        if let Some(unlisted) = dataset.boxes().find(|annotation| numbers[annotation.class as usize].is_none()) {
            let class = quoted(&classes[unlisted.class as usize]);
            return Err(Error::invalid(&dataset.source, format!("the class {class} is not among --names")));
        }
        let names = given.iter().map(|(number, name)| (number, name.into())).collect();
        Ok(Self { numbers: numbers.into_iter().map(Option::unwrap_or_default).collect(), names })
    }

    /// One name a line; `None` if the classes are their own numbers.
    pub fn names_file(&self) -> Option<String> {
        let last = *self
            .names
            .last_key_value()
            .filter(|&(&last, _)| last as usize <= self.names.len() + MAX_KEPT_KIND as usize)?
            .0;
        let name = |number| self.names.get(&number).map_or_else(|| format!("{KIND}{number}"), |name| on_one_line(name));
        Some((0..=last).map(|number| name(number) + "\n").collect())
    }

    /// Tells which number each name got, unless the name says so itself.
    pub fn note(&self, classes: &[String]) -> Option<String> {
        let pairs = self.names.iter().map(|(number, name)| format!("{number} = {name}"));
        let is_plain = self.names.is_empty() || own_numbers(classes, KIND).as_ref() == Some(&self.numbers);
        (!is_plain).then(|| format!("class names are dropped for numbers: {}", listed(pairs)))
    }
}

/// The numbers that follow `prefix` in all of the names, if no two are equal.
fn own_numbers(classes: &[String], prefix: &str) -> Option<Vec<u32>> {
    let numbers: Vec<u32> =
        classes.iter().map(|name| name.strip_prefix(prefix)?.parse().ok()).collect::<Option<_>>()?;
    (numbers.iter().collect::<FxHashSet<_>>().len() == numbers.len()).then_some(numbers)
}
