"""Hold the reason that is named for a link against the subject that made it."""
