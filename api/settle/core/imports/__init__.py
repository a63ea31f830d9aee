"""Files, once read: what they hold, and the rules for putting that on the books."""
