"""The structure step of Samko, Marshall and Rosin (2010): Isomap, a Gaussian mixture and its dendrogram."""
