"""The side-by-side benchmark. Run it with scripts/bench."""
