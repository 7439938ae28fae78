"""A model of a person's marking, learned from the takes that they have annotated.

`learner` is the way in. It reads `lessons` into a `training_set`, trains a `network` on each of the `folds`,
and tries each on what it was not shown. That `validation` gives the `calibration` of the confidences.
A `model` makes `suggestions`: marks by `mark_decoding` or segments by `segment_decoding`, both in the labels'
`order`, and only where `familiarity` and `verification` know the movement. `applying` serves models of
patterns too.

Only `training` and `augmentation` load torch, which applying a model never needs.
"""
