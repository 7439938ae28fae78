"""Motion patterns: a two-level hierarchical hidden Markov model (HHMM), learned from takes.

`discovery` is the way in. It reads takes into the channels of a `layout`. A structure step proposes the
patterns: `recurrence` by default, `paper` for the published one, or the user's `labels`. `training` then
learns the `hhmm`, which gives a `model` to save, a `result` for each take and a `structure` to draw.
`classification` labels another take with a model, and `summary` shows each figure once.

A model of someone's marking shares `signals`, `layout`, `movement`, `examples` and `storage`. Those and
`catalog` are light to import: the rest loads scikit-learn and hmmlearn.
"""
