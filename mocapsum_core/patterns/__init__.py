"""Motion patterns: a two-level hierarchical HMM, how its structure is built, and its use on new takes."""
