"""Outside services: ERPs, bank feeds and processors. `catalog` lists them."""
