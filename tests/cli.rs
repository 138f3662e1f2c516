//! The `givens` command, run as a user runs it.
