"""`settle bench`: each path timed on a real server, beside its floor where it has one. See docs/performance.md."""
