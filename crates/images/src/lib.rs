//! Pictures and masks from files and folders.
