"""Motion patterns: a two-level hierarchical HMM, the ways to build its structure, and its use on new takes."""
