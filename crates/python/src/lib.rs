//! The native half of the Python module. The typed and documented half is in `alcon/`.

mod array;
mod errors;
mod finding;
mod objects;
mod pictures;
mod scoring;
mod worker;

#[pyo3::pymodule]
mod _alcon {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::finding::{Template, detect, draw};
    #[pymodule_export]
    use crate::scoring::score;

    #[pymodule_init]
    fn add_version(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }

    /// Runs the command line, and returns its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| alcon_cli::run(arguments))
    }
}
