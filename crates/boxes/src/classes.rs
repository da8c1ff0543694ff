//! Class names, and the numbers that boxes know them by.

use rustc_hash::FxHashMap;

/// The classes of a data set, numbered in the order in which they were met.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Classes {
    names: Vec<String>,
    ids: FxHashMap<u32, String>,
    index_by_name: FxHashMap<String, u32>,
}

impl Classes {
    /// The index of a class, which is added if it is new.
    pub fn index(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let index = self.names.len() as u32;
            self.names.push(name.into());
            self.index_by_name.insert(name.into(), index);
            index
        })
    }

    /// The index of a class, if there is one of that name.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.index_by_name.get(name).copied()
    }

    /// The name of the class with this index.
    pub fn name(&self, index: u32) -> &str {
        &self.names[index as usize]
    }

    /// All names, by index.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// COCO's id of the class with this index.
    pub fn id(&self, index: u32) -> Option<&str> {
        self.ids.get(&index).map(String::as_str)
    }

    /// Gives the class with this index a COCO id.
    pub fn set_id(&mut self, index: u32, id: String) {
        self.ids.insert(index, id);
    }
}
