"""A folder of takes as one study: batches, several annotators, and the pooled table."""
